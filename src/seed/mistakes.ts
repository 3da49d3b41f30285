import * as v from "valibot";
import { DEFAULT_SEED, type QuotaService } from "../sandbox/core/seed.ts";
import { quotaKeys } from "./quota-keys.ts";
import { type SeedContents, seedShape, unknownKey } from "./shape.ts";

export interface Mistake {
  path: (string | number)[];
  message: string;
}

function repeats({ quotas: _, regions = [], ...lists }: SeedContents): Mistake[] {
  const seen = new Set<string>();
  const once = (kind: string, value: string, path: Mistake["path"]): Mistake[] =>
    seen.size < seen.add(`${kind} ${value}`).size
      ? []
      : [{ path, message: `${JSON.stringify(value)} is there twice.` }];
  const inLists = Object.entries(lists).flatMap(([section, items = []]) =>
    items.flatMap(({ name, id }: { name: string; id?: string | undefined }, index) => {
      const kind = section.replace("external_", "");
      // OpenStack lets images and networks share a name. For a network that is more often a slip, so it takes an id.
      const mayShareName = kind === "images" || (kind === "networks" && id !== undefined);
      return [
        ...(mayShareName ? [] : once(`${kind} name`, name, [section, index, "name"])),
        ...(id === undefined ? [] : once(`${kind} id`, id, [section, index, "id"])),
      ];
    }),
  );
  return [...regions.flatMap((name, index) => once("region", name, ["regions", index])), ...inLists];
}

function unknownQuotas({ quotas = {}, volume_types = DEFAULT_SEED.volume_types }: SeedContents): Mistake[] {
  return Object.entries(quotas).flatMap(([service, limits = {}]) => {
    const known = quotaKeys(service as QuotaService, volume_types);
    const unknown = Object.keys(limits).filter((key) => !known.includes(key));
    return unknown.map((key) => ({ path: ["quotas", service, key], message: unknownKey(key, known) }));
  });
}

/** Checks a parsed seed file. The contents count only if there is no mistake. */
export function checkSeed(value: unknown): { contents: SeedContents; mistakes: Mistake[] } {
  const { success, output, issues } = v.safeParse(seedShape, value);
  if (success) return { contents: output, mistakes: [...repeats(output), ...unknownQuotas(output)] };
  const mistakes = issues.map(({ path = [], message }) => ({
    path: path.map(({ key }) => (typeof key === "number" ? key : String(key))),
    message,
  }));
  return { contents: {}, mistakes };
}
