import { type Fields, isCloudChosen, nestedFields, type Spec } from "./spec.ts";
import { isBlank, isRecord, isUnknown, isZero, type Values } from "./values.ts";

/** Whether a configuration says anything by this value. An unknown value may. */
export function isStated(spec: Spec, value: unknown): boolean {
  if (spec.empty?.zero === "value") return value !== null && value !== undefined;
  if (spec.empty?.zero === "clears" && (value === "" || isRecord(value) || Array.isArray(value))) return true;
  return spec.empty?.zero === "unset" ? !isZero(value) : !isBlank(value);
}

function mayBeLeftOpen(spec: Spec): boolean {
  return isCloudChosen(spec) || spec.empty?.omitted === "keeps";
}

export function isOrdered(spec: Spec): boolean {
  return spec.shape.kind === "list" && !spec.unordered;
}

export function membersOf(value: unknown): Values {
  return isRecord(value) ? value : {};
}

/** The blocks of a list or set of them. */
export const blocksOf = (value: unknown): Values[] => elementsOf(value).map(membersOf);

export function elementsOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

function blockFingerprint(fields: Fields, value: unknown, counts: (spec: Spec) => boolean): string {
  const members = membersOf(value);
  const counted = Object.entries(fields).filter(([, { spec }]) => counts(spec));
  return JSON.stringify(counted.map(([name, { spec }]) => fingerprint(spec, members[name])));
}

/** A text that is equal for values of equal meaning. Unset equals the zero value, since state mixes them. */
export function fingerprint(spec: Spec, value: unknown): string {
  const { shape } = spec;
  if (isUnknown(value)) return "?";
  if (shape.kind === "object") return blockFingerprint(shape.fields, value, () => true);
  if (isZero(value)) return spec.empty?.zero === "value" && isStated(spec, value) ? "0" : "";
  if (!("of" in shape)) {
    const form = typeof value === "string" && spec.canonical ? spec.canonical(value) : String(value);
    return form && `=${form}`;
  }
  const parts =
    shape.kind === "map"
      ? Object.entries(membersOf(value)).map(([key, member]) => JSON.stringify([key, fingerprint(shape.of, member)]))
      : elementsOf(value).map((element) => fingerprint(shape.of, element));
  return JSON.stringify(isOrdered(spec) ? parts : parts.sort());
}

export function sameMeaning(spec: Spec, one: unknown, other: unknown): boolean {
  return one === other || fingerprint(spec, one) === fingerprint(spec, other);
}

/** Whether `actual` is all that `asked` asks for. Inside a block, what is left to the cloud may be anything. */
export function satisfies(spec: Spec, asked: unknown, actual: unknown): boolean {
  if ("of" in spec.shape && nestedFields(spec) && isOrdered(spec) && Array.isArray(asked)) {
    const [{ of }, had] = [spec.shape, elementsOf(actual)];
    return asked.length === had.length && asked.every((each, index) => satisfies(of, each, had[index]));
  }
  if (spec.shape.kind !== "object" || isUnknown(asked)) return sameMeaning(spec, asked, actual);
  return Object.entries(spec.shape.fields).every(([name, { spec: member }]) => {
    const wish = membersOf(asked)[name];
    const isNeverStated = member.mode === "computed" || member.writeOnly;
    const leftOpen = isNeverStated || (mayBeLeftOpen(member) && !isStated(member, wish));
    return leftOpen || satisfies(member, wish, membersOf(actual)[name]);
  });
}

function positionsBy(keyOf: (value: unknown) => string, values: readonly unknown[]): Map<string, Set<number>> {
  const positions = new Map<string, Set<number>>();
  values.forEach((value, position) => {
    const key = keyOf(value);
    positions.set(key, (positions.get(key) ?? new Set<number>()).add(position));
  });
  return positions;
}

/** For each asked element, the position of an actual one that satisfies it. None is given out twice. */
export function pairUp(element: Spec, asked: readonly unknown[], actual: readonly unknown[]): (number | undefined)[] {
  const { shape } = element;
  const positions: (number | undefined)[] = asked.map(() => undefined);
  const taken = new Set<number>();
  const pairBy = (keyOf: (value: unknown) => string, order: Iterable<number>): void => {
    const free = positionsBy(keyOf, actual);
    for (const index of order) {
      const candidates = free.get(keyOf(asked[index])) ?? new Set();
      for (const position of candidates) {
        if (taken.has(position)) candidates.delete(position);
        else if (satisfies(element, asked[index], actual[position])) {
          positions[index] = position;
          taken.add(position);
          break;
        }
      }
    }
  };
  pairBy((value) => fingerprint(element, value), asked.keys());
  const unpaired = [...asked.keys()].filter((index) => positions[index] === undefined);
  if (shape.kind !== "object" || unpaired.length === 0) return positions;
  // The most specific elements are matched first, or a vaguer one could take the only actual element that fits them.
  const exactness = asked.map((wish) => Object.values(membersOf(wish)).filter((member) => !isZero(member)).length);
  unpaired.sort((a, b) => (exactness[b] ?? 0) - (exactness[a] ?? 0));
  pairBy((value) => blockFingerprint(shape.fields, value, (spec) => !mayBeLeftOpen(spec)), unpaired);
  return positions;
}
