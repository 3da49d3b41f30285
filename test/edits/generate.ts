// Lists every edit that the definitions allow, and draws a seeded sample of them.
import { createHash } from "node:crypto";
import { type Fields, nestedFields, type Spec } from "../../src/schema/spec.ts";
import type { Value, Values } from "../../src/schema/values.ts";
import { baseOf, named, overlay, secondCopy, withParents } from "./bases.ts";
import { type Configuration, definitionOf, fieldsOf, HELPER, redirect, referencesIn, typeOf } from "./configuration.ts";
import { needsRealCloud } from "./sandbox-types.ts";
import { isShared } from "./upstream-schema.ts";
import { companionsOf, valuesFor } from "./values.ts";

export const KINDS = ["set", "change", "empty", "remove", "unknown", "misspell", "replace", "drop", "shift", "move"];
export const ORIGINS = ["fresh", "imported", "upstream"];

export interface Edit {
  /** `type:kind:detail`, the same for every seed. */
  id: string;
  type: string;
  kind: string;
  /** The edited argument, and the member if it is a block's. Empty where the whole object is edited. */
  path: string[];
  before: Configuration;
  after: Configuration;
}

export interface Case extends Edit {
  origin: string;
}

/** Arguments that name another object. */
const NAMES =
  /^((image|flavor)_name|key_pair|network\.name|(volume|share)_type|availability_zone|pool|security_groups)$/;
/** Arguments that tell two objects under one parent apart. */
const KEYS = ["address", "protocol_port", "destination_cidr", "remote_ip_prefix", "access_to", "external_port"];
const NO_SUCH_ID = "0badc0de-0000-4000-8000-000000000000";
const EMPTY: Record<string, Value> = { string: "", number: 0, list: [], set: [], map: {} };
const LATER = `${HELPER}.later`;

/** An argument, its values, and the subject with that argument at any value. */
interface Slot {
  path: string[];
  spec: Spec;
  values: Value[];
  at(value: Value): Values;
}

function put(fields: Fields, values: Values, name: string, value: Value): Values {
  if (value === null) return overlay(values, { [name]: null });
  const clashes = (other: string): boolean =>
    Boolean(fields[name].spec.conflicts?.includes(other) || fields[other]?.spec.conflicts?.includes(name));
  return { ...Object.fromEntries(Object.entries(values).filter(([other]) => !clashes(other))), [name]: value };
}

function* slotsOf(type: string): Generator<Slot> {
  const fields = fieldsOf(type);
  for (const [name, { spec }] of Object.entries(fields)) {
    const needed = (spec.requires ?? []).map((other) => [
      other,
      valuesFor(type, [other], fields[other].spec)[0] ?? null,
    ]);
    const base = overlay({ ...Object.fromEntries(needed), ...baseOf(type) }, companionsOf(type, name));
    const values = valuesFor(type, [name], spec, base[name]);
    if (values.length === 0) continue;
    // The argument's companions go with it.
    yield { path: [name], spec, values, at: (value) => put(fields, value === null ? baseOf(type) : base, name, value) };
    const members = nestedFields(spec) ?? {};
    const [block, ...rest] = [base[name] ?? values[0]].flat() as Values[];
    for (const [member, field] of Object.entries(members)) {
      const own = valuesFor(type, [name, member], field.spec, block[member]);
      // A NIC is named in one way only.
      const others = name === "network" && /^(name|port)$/.test(member) ? { uuid: null } : {};
      const at = (value: Value): Values => {
        const edited = put(members, value === null ? block : overlay(block, others), member, value);
        return put(fields, overlay(base, companionsOf(type, `${name}.${member}`)), name, [edited, ...rest]);
      };
      if (own.length > 0) yield { path: [name, member], spec: field.spec, values: own, at };
    }
  }
}

function misspelt({ path, spec, values: [value] }: Slot): Value | undefined {
  if (NAMES.test(path.join("."))) return Array.isArray(value) ? [`${value[0]}x`] : `${value}x`;
  return spec.ref ? NO_SUCH_ID : undefined;
}

function moved(configuration: Configuration, from: string, to: string): Configuration {
  const follow = (address: string): string => (address === from ? to : address);
  return Object.fromEntries(Object.entries(configuration).map(([at, it]) => [follow(at), redirect(it, follow)]));
}

type Draft = [kind: string, detail: string, before: Configuration, after: Configuration];

/** Each parent that the argument leads to gives way to a new one, or is made again at its own address. */
function* parentEdits(type: string, slot: Slot): Generator<Draft> {
  const before = withParents(type, { [`${type}.subject`]: slot.at(slot.values[0]) });
  const direct = referencesIn(slot.values[0]);
  if (nestedFields(slot.spec) && direct.length < 2) return;
  for (const parent of new Set([...direct, ...direct.flatMap((each) => referencesIn(before[each]))])) {
    const successor = `${parent}_new`;
    const after = moved(before, parent, successor);
    yield ["replace", `${parent}.swap`, before, { ...after, [successor]: named(after[successor], "new") }];
    const lifecycle = { ...before[parent].lifecycle, replace_triggered_by: [`@{${LATER}}`] };
    const at = (input: number) => ({ ...before, [parent]: { ...before[parent], lifecycle }, [LATER]: { input } });
    if (direct.includes(parent)) yield ["replace", `${parent}.again`, at(1), at(2)];
  }
}

function* argumentEdits(type: string, slot: Slot): Generator<Draft> {
  const { spec, values, at } = slot;
  const [first, ...others] = values;
  const alone = (value: Value, kept: string[] = []) => withParents(type, { [`${type}.subject`]: at(value) }, kept);
  /** The parents of both values exist throughout, so that only the argument changes. */
  const pair = (from: Value, to: Value): [Configuration, Configuration] => {
    const kept = referencesIn([at(from), at(to)]);
    return [alone(from, kept), alone(to, kept)];
  };
  const isBlock = Boolean(nestedFields(spec));
  if (spec.mode !== "required") {
    yield ["set", "", ...pair(null, first)];
    yield ["remove", "", ...pair(first, null)];
    if (!isBlock && spec.shape.kind in EMPTY) yield ["empty", "", ...pair(first, EMPTY[spec.shape.kind])];
    if (referencesIn(first).length > 0) yield ["drop", "", alone(first), alone(null)];
  }
  for (const [index, other] of others.entries()) {
    yield ["change", `${index + 1}`, ...pair(first, other)];
    const leaves = referencesIn(first).some((parent) => !referencesIn(other).includes(parent));
    if (leaves) yield ["drop", `${index + 1}`, alone(first), alone(other)];
  }
  for (const [index, input] of isBlock ? [] : values.slice(0, 2).entries()) {
    const [before, after] = pair(first, input);
    const unknown = { [`${type}.subject`]: at(`@{${LATER}.output}`), [LATER]: { input } };
    yield ["unknown", index === 0 ? "same" : "other", before, { ...after, ...unknown }];
  }
  const wrong = misspelt(slot);
  if (wrong) yield ["misspell", "", ...pair(first, wrong)];
  yield* parentEdits(type, slot);
}

/** A counted list loses or gains its first element. Each element is a block here, which is all that `count` makes. */
function* objectEdits(type: string, slots: Slot[]): Generator<Draft> {
  const base = baseOf(type);
  const before = withParents(type, { [`${type}.subject`]: base });
  yield ["move", "", before, moved(before, `${type}.subject`, `${type}.subject_moved`)];

  const key = KEYS.flatMap((name) => slots.filter(({ path }) => path.join() === name && name in base))[0];
  const second = named(key ? key.at(key.values[1]) : secondCopy(base), "b");
  if (JSON.stringify(second) === JSON.stringify(base)) return;
  const list = (...elements: Values[]): Configuration => {
    const own = Object.fromEntries(elements.map((each, index) => [`${type}.subject_${index}`, each]));
    return withParents(type, own, referencesIn([base, second]));
  };
  yield ["shift", "shorter", list(base, second), list(second)];
  yield ["shift", "longer", list(second), list(base, second)];
}

export function editsOf(type: string): Edit[] {
  const edit = (path: string[], [kind, detail, before, after]: Draft): Edit => {
    const id = [type, kind, path.join("."), detail].filter(Boolean).join(":");
    return { id, type, kind, path, before, after };
  };
  const slots = [...slotsOf(type)];
  return [
    ...[...objectEdits(type, slots)].map((draft) => edit([], draft)),
    ...slots.flatMap((slot) => [...argumentEdits(type, slot)].map((draft) => edit(slot.path, draft))),
  ].filter(({ before, after }) => JSON.stringify(before) !== JSON.stringify(after));
}

export function originsOf({ type, before }: Edit): string[] {
  const lacks = { imported: "none" in definitionOf(type).identity, upstream: !isShared(before) };
  return ORIGINS.filter((origin) => !lacks[origin]);
}

export const isForRealCloud = ({ before, after }: Edit): boolean =>
  Object.keys({ ...before, ...after })
    .map(typeOf)
    .some(needsRealCloud);

export const caseId = ({ id, origin }: Case): string => `${id}@${origin}`;

const chance = (...parts: unknown[]): number =>
  createHash("sha256").update(parts.join()).digest().readUInt32BE() / 2 ** 32;

/** A real cloud is slow. Servers hold data, and a misspelt name is rare among the edits but common in life. */
function weight(edit: Edit): number {
  const { type, kind, path } = edit;
  if (kind === "misspell" && NAMES.test(path.join("."))) return 10;
  if (isForRealCloud(edit)) return 0.25;
  return (type === "compute_instance_v2" ? 2 : 1) * (kind === "shift" ? 2 : 1) * (kind === "unknown" ? 0.6 : 1);
}

/** Takes two edits of each type first, as far as `count` allows. Each is given one of `origins`, or all with `every`. */
export function draw(types: string[], seed: number, count: number, origins: string[], every = false): Case[] {
  const ranked = types.flatMap((type) =>
    editsOf(type)
      .map((edit) => ({ edit, rank: chance(seed, edit.id) / weight(edit) }))
      .sort((one, other) => one.rank - other.rank)
      .map(({ edit, rank }, place) => ({ edit, rank: place < 2 ? place - 2 + chance(seed, type) : rank })),
  );
  return ranked
    .sort((one, other) => one.rank - other.rank)
    .slice(0, count)
    .flatMap(({ edit }) => {
      const possible = originsOf(edit).filter((origin) => origins.includes(origin));
      const drawn = every ? possible : [possible[Math.floor(chance(seed, edit.id, "origin") * possible.length)]];
      return drawn.map((origin) => ({ ...edit, origin }));
    });
}
