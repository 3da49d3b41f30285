import { CloudError } from "../errors.ts";
import type { ProviderArguments } from "./arguments.ts";

/** A value with where it came from, for messages: "OS_PASSWORD", or a key with its file and line. */
export interface Setting {
  value: string;
  source: string;
}

/** The settings of one source, under the names that clouds.yaml gives them. */
export type Layer = ReadonlyMap<string, Setting>;

export const EMPTY_LAYER: Layer = new Map();

const SYNONYMS = new Map([
  ["tenant_id", "project_id"],
  ["tenant_name", "project_name"],
  ["user_name", "username"],
  ["auth_token", "token"],
  ["auth_plugin", "auth_type"],
  ["default_domain_id", "default_domain"],
  ["cacert_file", "cacert"],
]);

export function canonicalName(name: string): string {
  const plain = name.replaceAll("-", "_").replace(/endpoint_type$/, "interface");
  return SYNONYMS.get(plain) ?? plain;
}

export function argumentsLayer(args: ProviderArguments): Layer {
  const layer = new Map<string, Setting>();
  for (const [name, value] of Object.entries(args)) {
    if (value === undefined || value === "" || typeof value === "object") continue;
    const key = name === "region" ? "region_name" : canonicalName(name);
    layer.set(key, { value: String(value), source: `the provider argument ${name}` });
  }
  return layer;
}

/** Of two variables with one meaning, these win, as they do upstream. */
const PREFERRED_VARIABLES = new Set(["OS_TENANT_ID", "OS_TENANT_NAME", "OS_TOKEN", "OS_ENDPOINT_TYPE", "OS_USERNAME"]);

export function environmentLayer(env: NodeJS.ProcessEnv): Layer {
  const layer = new Map<string, Setting>();
  for (const [name, raw] of Object.entries(env)) {
    // Sourcing an openrc that was saved on Windows leaves a carriage return on every value.
    const value = raw?.replace(/\r$/, "");
    if (!name.startsWith("OS_") || !value) continue;
    const key = canonicalName(name.slice(3).toLowerCase());
    if (!layer.has(key) || PREFERRED_VARIABLES.has(name)) layer.set(key, { value, source: name });
  }
  return layer;
}

export function first(layers: readonly Layer[], key: string): Setting | undefined {
  return firstWith(layers, [key]).get(key);
}

/** The strongest layer that has any of the keys. Keys that name one thing are taken together from it. */
export function firstWith(layers: readonly Layer[], keys: readonly string[]): Layer {
  return layers.find((layer) => keys.some((key) => layer.has(key))) ?? EMPTY_LAYER;
}

export function parseFlag(text: string): boolean | undefined {
  if (/^(true|t|yes|y|on|1)$/i.test(text.trim())) return true;
  return /^(false|f|no|n|off|0)$/i.test(text.trim()) ? false : undefined;
}

export function flag(setting: Setting | undefined): boolean | undefined {
  if (!setting) return undefined;
  const value = parseFlag(setting.value);
  if (value === undefined) throw new CloudError(`Expected true or false in ${setting.source}.`);
  return value;
}

export function httpUrl({ value, source }: Setting): URL {
  const url = URL.canParse(value) ? new URL(value) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new CloudError(`Expected a URL that starts with https:// or http:// in ${source}.`);
  }
  if (url.username || url.password) throw new CloudError(`Remove the user and password from the URL in ${source}.`);
  return url;
}
