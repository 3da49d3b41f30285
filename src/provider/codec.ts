import { Decoder, Encoder, ExtData } from "@msgpack/msgpack";
import { CHOSEN_ID_PREFIX } from "../cloud/recovery/token.ts";
import { conform } from "../lifecycle/conform.ts";
import { membersOf } from "../schema/meaning.ts";
import type { Fields, Spec } from "../schema/spec.ts";
import { isRecord, isUnknown, mapValues, NEW_ID, UNKNOWN, type Value, type Values } from "../schema/values.ts";
import { isBlock } from "./schema.ts";
import type { DynamicValue } from "./wire/generated/tfplugin6.ts";

// The decoder refuses the key `__proto__`, so it is given a placeholder that no UTF-8 text decodes to.
const PROTO = "__proto__";
const PROTO_PLACEHOLDER = "\ud800";
const decoder = new Decoder({
  // The library's own decoding drops the byte order mark of a long text, which would change its hash.
  rawStrings: true,
  keyDecoder: {
    canBeCached: (length: number): boolean => length === PROTO.length,
    decode(bytes: Uint8Array, start: number, length: number): string {
      const key = Buffer.from(bytes.subarray(start, start + length)).toString();
      return key === PROTO ? PROTO_PLACEHOLDER : key;
    },
  },
});
const encoder = new Encoder();
const UNKNOWN_ON_WIRE = new ExtData(0, new Uint8Array(1));

// An unknown string can carry a known prefix, which the engine passes on to every reference. Only the id of an object
// about to be created gets this prefix, so a plan can tell that id from one that is merely looked up later.
const REFINED = 12;
const PREFIX = 2;
// The encoder would turn the map's numeric key into text.
const NEW_ID_ON_WIRE = new ExtData(REFINED, Buffer.concat([Buffer.of(0x81, PREFIX), encoder.encode(CHOSEN_ID_PREFIX)]));

const isNewId = ({ type, data }: ExtData): boolean =>
  type === REFINED && membersOf(new Decoder().decode(data as Uint8Array))[PREFIX] === CHOSEN_ID_PREFIX;

function revive(raw: unknown): unknown {
  if (raw instanceof Uint8Array) return Buffer.from(raw).toString();
  // Any extension is an unknown value; newer engines attach what they do know of it.
  if (raw instanceof ExtData) return isNewId(raw) ? NEW_ID : UNKNOWN;
  if (!isRecord(raw) || !(PROTO_PLACEHOLDER in raw)) return raw;
  return Object.fromEntries(
    Object.entries(raw).map(([key, member]) => [key === PROTO_PLACEHOLDER ? PROTO : key, member]),
  );
}

const NIL = 0xc0;

export function isNull(value: DynamicValue | undefined): boolean {
  return (value?.msgpack[0] ?? NIL) === NIL;
}

/** `undefined` for a null object. */
export function decode(fields: Fields, value: DynamicValue | undefined): Values | undefined {
  const raw = value?.msgpack.length ? decoder.decode(value.msgpack) : undefined;
  return isRecord(raw) ? conform(fields, raw, revive) : undefined;
}

function toWire(spec: Spec, value: Value): unknown {
  const { shape } = spec;
  if (isUnknown(value)) return value === NEW_ID ? NEW_ID_ON_WIRE : UNKNOWN_ON_WIRE;
  // The engines take no null for a collection of blocks.
  if (value === null) return "of" in shape && isBlock(spec) ? [] : null;
  if (shape.kind === "object" && isRecord(value)) return fieldsToWire(shape.fields, value);
  if (!("of" in shape)) return value;
  if (Array.isArray(value)) return value.map((element) => toWire(shape.of, element));
  return isRecord(value) ? mapValues(value, (member) => toWire(shape.of, member)) : value;
}

function fieldsToWire(fields: Fields, values: Values): Record<string, unknown> {
  return mapValues(fields, ({ spec }, name) => toWire(spec, values[name] ?? null));
}

export function encode(fields: Fields, values: Values | undefined): DynamicValue {
  return { msgpack: encoder.encode(values ? fieldsToWire(fields, values) : null), json: new Uint8Array() };
}
