// The picture is set in a monospace font, so that text can be measured without the viewer's fonts.
const MOST_COLUMNS = 48;
const WIDE = /[\u1100-\u115f\u2e80-\ud7a3\uf900-\ufaff\uff00-\uff60\u{1f000}-\u{3ffff}\p{Emoji_Presentation}]/u;
/** What XML forbids, and what would reorder the text around it. */
const UNSHOWABLE = /[\p{Cc}\p{Cs}\p{Bidi_Control}\p{Noncharacter_Code_Point}]/gu;

const columns = (text: string): number => [...text].reduce((sum, each) => sum + (WIDE.test(each) ? 2 : 1), 0);

/** Cuts out the middle of a long text, since generated names differ at the end. */
export function shortened(text: string): string {
  if (columns(text) <= MOST_COLUMNS) return text;
  const characters = [...text];
  const keep = MOST_COLUMNS / (WIDE.test(text) ? 4 : 2) - 1;
  return `${characters.slice(0, keep).join("")}…${characters.slice(-keep).join("")}`;
}

export const textWidth = (text: string, fontSize: number): number =>
  Math.ceil(columns(shortened(text)) * fontSize * 0.61);

export function escapeXml(text: string): string {
  return text
    .replace(/\s/g, " ")
    .replace(UNSHOWABLE, "\ufffd")
    .replace(/[<>&"']/g, (sign) => `&#${sign.charCodeAt(0)};`);
}
