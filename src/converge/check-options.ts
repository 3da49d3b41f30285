// A program may run without a type check, and a misspelt option must not fall back on a default in silence.
import type { ProviderArguments } from "../cloud/settings/arguments.ts";
import { didYouMean } from "../did-you-mean.ts";
import { isRecord } from "../schema/values.ts";
import { checkStackName, UNNAMED } from "./marks.ts";
import type { RunOptions, StackOptions } from "./options.ts";

export type Types<Options> = Record<keyof Options, "string" | "number" | "boolean" | "object" | "function">;

const STACK: Types<StackOptions> = {
  name: "string",
  provider: "object",
  env: "object",
  cwd: "string",
  parallelism: "number",
  backoffMs: "number",
};

const RUN: Types<RunOptions> = {
  signal: "object",
  onEvent: "function",
  onLockWait: "function",
  adopt: "boolean",
  adoptFrom: "string",
  lock: "boolean",
  preflight: "boolean",
  roll: "boolean",
  maxUnavailable: "number",
  drain: "function",
  checkHealth: "function",
  deleteData: "boolean",
};

const PROVIDER: Types<ProviderArguments> = {
  allow_reauth: "boolean",
  application_credential_id: "string",
  application_credential_name: "string",
  application_credential_secret: "string",
  auth_url: "string",
  cacert_file: "string",
  cert: "string",
  cloud: "string",
  clouds_file: "string",
  default_domain: "string",
  delayed_auth: "boolean",
  disable_no_cache_header: "boolean",
  domain_id: "string",
  domain_name: "string",
  enable_logging: "boolean",
  endpoint_overrides: "object",
  endpoint_type: "string",
  insecure: "boolean",
  key: "string",
  max_retries: "number",
  password: "string",
  project_domain_id: "string",
  project_domain_name: "string",
  region: "string",
  swauth: "boolean",
  system_scope: "boolean",
  tenant_id: "string",
  tenant_name: "string",
  token: "string",
  user_domain_id: "string",
  user_domain_name: "string",
  user_id: "string",
  user_name: "string",
};

export function checkTypes(given: unknown, types: Readonly<Record<string, string>>, what: string): void {
  if (!isRecord(given)) throw new TypeError(`The ${what}s must be an object.`);
  for (const [name, value] of Object.entries(given)) {
    if (!Object.hasOwn(types, name)) {
      throw new TypeError(`There is no ${what} ${name}.${didYouMean(name, Object.keys(types))}`);
    }
    const type: string = typeof value;
    if (value !== undefined && type !== types[name]) throw new TypeError(`${name} must be of type ${types[name]}.`);
  }
}

export function checkStackOptions(options: StackOptions): void {
  checkTypes(options, STACK, "stack option");
  const { name, provider = {}, parallelism = 1 } = options;
  checkTypes(provider, PROVIDER, "provider setting");
  if (name !== undefined) checkStackName(name, "A stack's name");
  if (name === UNNAMED) throw new TypeError(`The name "${UNNAMED}" is reserved for a stack that has none.`);
  if (!Number.isInteger(parallelism) || parallelism < 1) {
    throw new RangeError("parallelism must be a whole number above 0.");
  }
}

export function checkRunOptions(options: RunOptions, destroying: boolean): void {
  checkTypes(options, RUN, "run option");
  const { adopt, adoptFrom, roll, maxUnavailable = 1 } = options;
  if (!Number.isInteger(maxUnavailable) || maxUnavailable < 1) {
    throw new RangeError("maxUnavailable must be a whole number above 0.");
  }
  if (destroying && roll) throw new TypeError("A destroy cannot roll.");
  if (adoptFrom !== undefined) checkStackName(adoptFrom, "The name of the stack to adopt from");
  if (destroying && (adopt || adoptFrom)) throw new TypeError("A destroy cannot adopt. Adopt in an apply first.");
}
