import { inEarlierPlaces } from "../../../kit/places.ts";
import { abridge } from "../../../kit/search.ts";
import { sameMeaning } from "../../../schema/meaning.ts";
import type { Draft } from "../../../schema/operations.ts";
import { holdsUnknown, isKnown, isUnknown, mapValues, UNKNOWN } from "../../../schema/values.ts";
import {
  byKey,
  describe,
  distinct,
  type Fields,
  fulfilledAmong,
  keyOf,
  members,
  type Rule,
  ruleBlock,
} from "./rules.ts";

function warnOfFirstApply(draft: Draft<Fields>): void {
  const { rule: listed } = draft.config;
  const closes = !isUnknown(listed) && listed.every((rule) => !isUnknown(rule) && rule.direction === "ingress");
  draft.warn(
    "rule",
    "is all that the group will have: this apply removes every other rule in it, and a plan cannot list those. " +
      (closes ? "No egress rule is listed, so Neutron's default ones go too and the group lets nothing out. " : "") +
      "To see them in the plan, import this resource by the group's id first",
  );
}

/** The rule as it would be if its unknown members turned out as they are in the other. */
const completedBy = (other: Rule, rule: Rule): Rule =>
  mapValues(members, (_, name) => (isUnknown(rule[name as keyof Rule]) ? other : rule)[name as keyof Rule]) as Rule;

/** The blocks in the places that they have in the state. `undefined` if an unknown value could change those. */
function arranged(draft: Draft<Fields>, listed: readonly Rule[], prior: readonly Rule[]): Rule[] | undefined {
  if (listed.some(isUnknown)) return undefined;
  const knownKey = (rule: Rule): string | undefined => (holdsUnknown(rule) ? undefined : keyOf(rule));
  const { blocks, left, hasMoved } = inEarlierPlaces(listed, prior, knownKey);
  // The apply plans again with every value known, and the engine stops if a block then has another place or spelling.
  const mayDiffer = (rule: Rule, index: number): boolean =>
    [...left].some(([place, old]) => {
      const completed = completedBy(old, rule);
      return keyOf(completed) === keyOf(old) && (place !== index || !sameMeaning(ruleBlock.spec, completed, old));
    });
  if (blocks.some((rule, index) => holdsUnknown(rule) && mayDiffer(rule, index))) return undefined;
  if (hasMoved) {
    const gone = abridge([...left.values()].map(describe)).join("; ");
    draft.warn("rule", `loses only these: ${gone}. Any other block that the plan shows as removed moves into a gap`);
  }
  const priorByKey = byKey(prior);
  return blocks.map((rule) => {
    const old = priorByKey.get(knownKey(rule) ?? "");
    return old && (!rule.description || rule.description === old.description) ? old : rule;
  });
}

export function planRules(draft: Draft<Fields>): void {
  const { prior } = draft;
  if (!prior) warnOfFirstApply(draft);
  const listed = draft.planned("rule");
  if (!prior || isUnknown(listed) || !draft.changed("rule")) return;
  const fulfilled = isKnown<Rule[]>(listed) && new Set(prior.rule.map(fulfilledAmong(listed)));
  if (fulfilled && !fulfilled.has(undefined) && fulfilled.size === distinct(listed).length) draft.keep("rule");
  else draft.propose("rule", arranged(draft, listed as Rule[], prior.rule) ?? UNKNOWN);
}
