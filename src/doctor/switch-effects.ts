// Which of the differences from upstream that can change infrastructure apply to a folder's blocks.
import type { Declaration } from "../engine-cli/configuration-files.ts";
import { groupBy } from "../group-by.ts";
import { resourceEffects } from "../services/doctor.ts";
import type { SwitchEffect } from "../services/doctor-facts.ts";
import { abridged, type Finding, finding } from "./findings.ts";

export const EFFECTS: readonly SwitchEffect[] = [
  {
    type: "provider",
    arguments: ["auth_url", "user_name", "user_id", "tenant_name", "tenant_id", "domain_name", "domain_id"],
    when: (stated) => stated.has("cloud"),
    text: "The provider block's login arguments beat its clouds.yaml entry, so new objects may go to another project.",
  },
  ...resourceEffects,
];

function applies(effect: SwitchEffect, block: Declaration): boolean {
  const type = block.kind === "resource" ? block.type : block.kind;
  const sets = (name: string): boolean => block.arguments.has(name) && block.arguments.get(name) !== null;
  const isConcerned = effect.arguments.length === 0 || effect.arguments.some(sets);
  return effect.type === type && isConcerned && (effect.when?.(block.arguments) ?? true);
}

const place = ({ type, name, file }: Declaration): string => `${[type, name].filter(Boolean).join(".")} in ${file}`;

export function switchEffects(declarations: readonly Declaration[]): Finding[] {
  return [...groupBy(EFFECTS, ({ text }) => text)].flatMap(([text, effects]) => {
    const places = declarations.filter((block) => effects.some((effect) => applies(effect, block))).map(place);
    return places.length === 0 ? [] : [finding("note", text, [`Unlike upstream. Applies to: ${abridged(places)}`])];
  });
}
