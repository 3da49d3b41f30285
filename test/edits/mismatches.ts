// Compares what plain HTTP shows with the edited configuration.
import { nestedFields, type Spec } from "../../src/schema/spec.ts";
import { isZero } from "../../src/schema/values.ts";
import type { Json } from "../support/http.ts";
import { evaluate, fieldsOf, fillWords, isSubject, typeOf } from "./configuration.ts";
import type { Case } from "./generate.ts";
import type { Outcome } from "./play.ts";

export interface Mismatch {
  /** The address, and the argument if it is about one. */
  what: string;
  text: string;
  /** Leaving this argument out may mean "keep it", so it counts only where upstream clears it. */
  mayKeep?: boolean;
}

/** Undefined where the cloud does not show the argument. */
export function shown(object: Json, name: string, spec: Spec | undefined): Json {
  // Magnum shows this as false whatever it was sent.
  if (!spec || !object || name === "merge_labels") return undefined;
  return spec.apiKey && spec.apiKey in object ? object[spec.apiKey] : object[name];
}

function spelling(value: Json): string {
  // A mapping's rules are text in a configuration, and JSON in a reply.
  const text = (value && typeof value === "object" ? JSON.stringify(value) : String(value)).toLowerCase();
  return /^\d{4}-\d\d-\d\dt/.test(text) ? text.slice(0, 19) : text;
}

const valueAt = (map: Json, key: string): Json =>
  Object.entries(map ?? {}).find(([other]) => other.toLowerCase() === key.toLowerCase())?.[1];

/** A map may hold more keys, and a block more members, than were asked for. */
function matches(spec: Spec, asked: Json, actual: Json): boolean {
  const { shape } = spec;
  if (shape.kind === "object") {
    return Object.entries(asked).every(([name, value]) => {
      const member = shape.fields[name].spec;
      const found = shown(actual, name, member);
      return found === undefined || isZero(value) || matches(member, value, found);
    });
  }
  if (shape.kind === "map")
    return Object.keys(asked).every((key) => matches(shape.of, asked[key], valueAt(actual, key)));
  if (!("of" in shape)) return (isZero(asked) && isZero(actual)) || spelling(asked) === spelling(actual);
  const found = actual ?? [];
  return asked.length === found.length && asked.every((one) => found.some((other) => matches(shape.of, one, other)));
}

/** The parts of `old` that the edit took out, and that the cloud still has. */
function remains(spec: Spec, old: Json, asked: Json, actual: Json): boolean {
  if (isZero(old) || old === spec.default) return false;
  if (spec.shape.kind === "map") {
    return Object.keys(old).some((key) => valueAt(asked, key) === undefined && valueAt(actual, key) === old[key]);
  }
  if (isZero(asked)) return matches(spec, old, actual);
  const members = nestedFields(spec);
  if (!members || old.length !== asked.length) return false;
  const dropped = Object.keys(old[0]).filter((name) => !(name in asked[0]) && members[name].spec.mode === "optional");
  return (
    dropped.some((name) => shown(actual?.[0], name, members[name].spec) !== undefined) && matches(spec, old, actual)
  );
}

function* compare(address: string, old: Json, wanted: Json, object: Json): Generator<Mismatch> {
  for (const name of Object.keys({ ...old, ...wanted })) {
    const spec = fieldsOf(typeOf(address))[name]?.spec;
    const [asked, actual] = [wanted[name], shown(object, name, spec)];
    // A server that is only a parent has the NICs that the subject attaches too.
    if (actual === undefined || (name === "network" && !isSubject(address))) continue;
    const what = `${address}.${name}`;
    const text = `${what} is ${JSON.stringify(asked) ?? "omitted"}, but the cloud has ${JSON.stringify(actual)}`;
    const isStated = !isZero(asked) || asked === false;
    if (isStated && !matches(spec, asked, actual)) yield { what, text };
    else if (remains(spec, old[name], asked, actual)) {
      yield {
        what,
        text,
        mayKeep: spec.mode === "auto" || spec.empty?.omitted === "keeps" || Boolean(nestedFields(spec)),
      };
    }
  }
}

export function mismatches(edit: Case, outcome: Outcome): Mismatch[] {
  const at = (moment: "before" | "after", address: string): Json =>
    evaluate(fillWords(edit[moment][address] ?? {}, outcome.words), outcome[moment]);
  return [
    ...outcome.leftBehind.map((what) => ({ what, text: `${what} left the state but not the cloud` })),
    ...Object.entries(outcome.cloud).flatMap(([address, object]) => {
      if (!object) return { what: address, text: `${address} is in the state but not in the cloud` };
      // A new object has nothing left over.
      const old = outcome.steps.edit.deleted.includes(address) ? {} : at("before", address);
      return [...compare(address, old, at("after", address), object)];
    }),
  ];
}
