import { type Fields, isCloudChosen, type Spec } from "./field.ts";
import { isBlank, isRecord, isUnknown, isZero, type Values } from "./values.ts";

/** Whether a configuration says anything by this value. An unknown value may. */
export function isStated(spec: Spec, value: unknown): boolean {
  if (spec.clearable && (value === "" || isRecord(value))) return true;
  return spec.zeroIsUnset ? !isZero(value) : !isBlank(value);
}

function mayBeLeftOpen(spec: Spec): boolean {
  return isCloudChosen(spec) || spec.sticky === true;
}

export function isOrdered(spec: Spec): boolean {
  return spec.shape.kind === "list" && !spec.unordered;
}

export function membersOf(value: unknown): Values {
  return isRecord(value) ? value : {};
}

export function elementsOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

function blockFingerprint(fields: Fields, value: unknown, counts: (spec: Spec) => boolean): string {
  const members = membersOf(value);
  const counted = Object.entries(fields).filter(([, { spec }]) => counts(spec));
  return JSON.stringify(counted.map(([name, { spec }]) => fingerprint(spec, members[name])));
}

/** A text that is equal for values of equal meaning. Unset equals the zero value, since state mixes them. */
function fingerprint(spec: Spec, value: unknown): string {
  const { shape } = spec;
  if (isUnknown(value)) return "?";
  if (shape.kind === "object") return blockFingerprint(shape.fields, value, () => true);
  if (isZero(value)) return "";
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
  if (spec.shape.kind !== "object" || isUnknown(asked)) return sameMeaning(spec, asked, actual);
  return Object.entries(spec.shape.fields).every(([name, { spec: member }]) => {
    const wish = membersOf(asked)[name];
    const leftOpen = member.mode === "computed" || (mayBeLeftOpen(member) && !isStated(member, wish));
    return leftOpen || sameMeaning(member, wish, membersOf(actual)[name]);
  });
}

/** For each asked element, the position of an actual one that satisfies it. None is given out twice. */
export function pairUp(element: Spec, asked: readonly unknown[], actual: readonly unknown[]): (number | undefined)[] {
  const { shape } = element;
  const keyOf = (value: unknown): string =>
    shape.kind === "object"
      ? blockFingerprint(shape.fields, value, (spec) => !mayBeLeftOpen(spec))
      : fingerprint(element, value);
  const free = new Map<string, Set<number>>();
  actual.forEach((value, position) => {
    const key = keyOf(value);
    free.set(key, (free.get(key) ?? new Set<number>()).add(position));
  });
  const take = (wish: unknown): number | undefined => {
    const candidates = free.get(keyOf(wish));
    for (const position of candidates ?? []) {
      if (satisfies(element, wish, actual[position]) && candidates?.delete(position)) return position;
    }
    return undefined;
  };
  // The most exact wishes choose first, or a vague one could take the only element that fits them.
  const exactness = asked.map((wish) => Object.values(membersOf(wish)).filter((member) => !isZero(member)).length);
  const order = [...asked.keys()].sort((a, b) => (exactness[b] ?? 0) - (exactness[a] ?? 0));
  const positions: (number | undefined)[] = asked.map(() => undefined);
  for (const index of order) positions[index] = take(asked[index]);
  return positions;
}
