/** Letters beyond ASCII that every engine takes in a name and counts as one column, whatever its Unicode version. */
export const WORLD_LETTERS = "α-ωά-ίό-ώа-џґぁ-ゖァ-ヺー一-龥가-힣";

const NAME = new RegExp(`^[A-Za-z_${WORLD_LETTERS}][-\\w${WORLD_LETTERS}]*$`, "u");
const WORD = new RegExp(`[a-z0-9${WORLD_LETTERS}]+`, "gu");
const LONGEST = 60;

export const isName = (text: string): boolean => NAME.test(text);

/** A snake_case name for any text: `Café Web-01` gives `cafe_web_01`. Different texts may give the same name. */
export function identifier(text: string, fallback = "unnamed"): string {
  const unaccented = text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/([a-z])\p{M}+/gu, "$1")
    .replaceAll("ß", "ss")
    .normalize("NFC");
  const name = unaccented.match(WORD)?.join("_").slice(0, LONGEST).replace(/_$/, "") ?? fallback;
  return /^\d/.test(name) ? `_${name}` : name;
}
