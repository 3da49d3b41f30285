import * as v from "valibot";
import { shortText } from "../core/checks.ts";
import { notModelled } from "../core/errors.ts";
import { canonical, isAddress } from "../core/ip.ts";
import { isObject, type Json } from "../core/json.ts";
import { fault } from "./errors.ts";

interface Attribute {
  shape: v.GenericSchema;
  /** What an absent value becomes in a POST, and null in a PUT. Undefined makes it mandatory. */
  fallback?: unknown;
  createOnly?: boolean;
}

export type Attributes = Record<string, Attribute>;

export function required(shape: v.GenericSchema): Attribute {
  return { shape };
}

export function optional(shape: v.GenericSchema, fallback: unknown = null): Attribute {
  return { shape, fallback };
}

export function fixed(attribute: Attribute): Attribute {
  return { ...attribute, createOnly: true };
}

export function between(least: number, most = 2 ** 31 - 1): v.GenericSchema<number> {
  return v.pipe(v.number(), v.integer(), v.minValue(least), v.maxValue(most));
}

export function oneOf(words: string): v.GenericSchema<string> {
  return v.picklist(words.split(" "));
}

export const text = shortText;
export const uuid = v.pipe(v.string(), v.uuid("Value should be UUID format"));
export const address = v.pipe(
  v.custom<string>(isAddress, "Value should be IPv4 or IPv6 format"),
  v.transform(canonical),
);
export const portNumber = between(1, 65535);
export const flag = optional(v.boolean(), false);

export const COMMON = {
  admin_state_up: optional(v.boolean(), true),
  tags: optional(v.array(text), []),
  project_id: fixed(optional(text)),
};
export const NAMED = { ...COMMON, name: optional(text, "") };
export const DESCRIBED = { ...NAMED, description: optional(text, "") };

export const TLS = {
  tls_ciphers: optional(v.pipe(v.string(), v.maxLength(2048))),
  tls_versions: optional(v.array(oneOf("SSLv3 TLSv1 TLSv1.1 TLSv1.2 TLSv1.3"))),
  alpn_protocols: optional(v.array(oneOf("h2 http/1.1 http/1.0"))),
};

const CIPHERS = `TLS_AES_256_GCM_SHA384 TLS_CHACHA20_POLY1305_SHA256 TLS_AES_128_GCM_SHA256 DHE-RSA-AES256-GCM-SHA384
  DHE-RSA-AES128-GCM-SHA256 ECDHE-RSA-AES256-GCM-SHA384 ECDHE-RSA-AES128-GCM-SHA256 DHE-RSA-AES256-SHA256
  DHE-RSA-AES128-SHA256 ECDHE-RSA-AES256-SHA384 ECDHE-RSA-AES128-SHA256`.replace(/\s+/g, ":");

/** The settings of a listener or pool that speaks TLS. */
export function withTlsDefaults(values: Json): Json {
  return {
    ...values,
    tls_ciphers: values.tls_ciphers ?? CIPHERS,
    tls_versions: values.tls_versions ?? ["TLSv1.2", "TLSv1.3"],
    alpn_protocols: values.alpn_protocols ?? ["h2", "http/1.1", "http/1.0"],
  };
}

const NESTED = ["listeners", "pools", "default_pool", "l7policies", "healthmonitor", "members", "rules"];

function checked(key: string, { shape, fallback }: Attribute, value: unknown): unknown {
  const refuse = (why: string): Error =>
    fault(400, `Invalid input for field/attribute ${key}. Value: '${value ?? "None"}'. ${why}`);
  if (value === undefined || value === null) {
    if (fallback === undefined) throw refuse("Mandatory field missing.");
    return fallback;
  }
  const result = v.safeParse(shape, value);
  if (!result.success) throw refuse(result.issues[0].message);
  return result.output;
}

/** A POST gives every attribute; a PUT gives those that were sent. */
export function parse(attributes: Attributes, singular: string, given: unknown, verb: "POST" | "PUT"): Json {
  if (!isObject(given)) throw fault(400, `Missing argument: "${singular}"`);
  const allowed = Object.entries(attributes).filter(([, { createOnly }]) => verb === "POST" || !createOnly);
  for (const key of Object.keys(given)) {
    if (allowed.some(([name]) => name === key)) continue;
    if (verb === "POST" && NESTED.includes(key)) throw notModelled(`Creating ${key} inside a ${singular}`);
    throw fault(400, `Unknown attribute for argument ${singular}: ${key}`);
  }
  const wanted = allowed.filter(([key]) => verb === "POST" || key in given);
  return Object.fromEntries(wanted.map(([key, attribute]) => [key, checked(key, attribute, given[key])]));
}
