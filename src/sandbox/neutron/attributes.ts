import { notModelled } from "../core/errors.ts";
import { dig, isObject, type Json } from "../core/json.ts";
import type { Caller } from "../core/service.ts";
import { BadValue, type Check, text } from "./checks.ts";
import { badRequest, disallowed, malformed } from "./errors.ts";

/** One key that a request may carry. */
interface Attribute {
  check: Check<unknown>;
  required?: true;
  only?: "create" | "update";
  /** Policy keeps it for admins. A create may still state `unless`, the default. */
  admin?: true | { unless: unknown };
}

export type Attributes = Record<string, Attribute>;
export type Changes<A extends Attributes> = { [K in keyof A]?: ReturnType<A[K]["check"]> };
export type Input<A extends Attributes> = Changes<A> & {
  [K in keyof A as A[K] extends { required: true } ? K : never]: ReturnType<A[K]["check"]>;
} & { project_id: string };

export const NAMED = { name: { check: text }, description: { check: text } } satisfies Attributes;

const OWNER_KEYS = ["project_id", "tenant_id"];
const STANDARD_KEYS = ["id", "tags", "created_at", "updated_at", "revision_number"];

export interface Schema<A extends Attributes> {
  singular: string;
  attributes: A;
  /** Keys of the reply that no request may carry, beside the standard ones. */
  readOnly: string[];
}

export function unwrap(body: unknown, singular: string): Json {
  if (!isObject(body)) throw badRequest("body", "Body contains invalid data");
  const given = body[singular];
  if (!isObject(given)) throw malformed(`Unable to find '${singular}' in request body`);
  return given;
}

export function checked<T>(key: string, check: Check<T>, value: unknown): T {
  try {
    return check(value);
  } catch (error) {
    throw error instanceof BadValue ? malformed(`Invalid input for ${key}. Reason: ${error.message}.`) : error;
  }
}

function convert({ attributes, readOnly }: Schema<Attributes>, verb: "create" | "update", given: Json): Json {
  const keys = Object.keys(given).filter((key) => verb === "update" || !OWNER_KEYS.includes(key));
  const fixed = [...OWNER_KEYS, ...STANDARD_KEYS, ...readOnly];
  const unknown = keys.filter((key) => !Object.hasOwn(attributes, key) && !fixed.includes(key));
  if (unknown.length > 0) throw malformed(`Unrecognized attribute(s) '${unknown.join(", ")}'`);
  const converted = keys.map((key) => {
    const attribute = attributes[key];
    if (attribute && (attribute.only ?? verb) === verb) return [key, checked(key, attribute.check, given[key])];
    throw malformed(
      verb === "create" ? `Attribute '${key}' not allowed in POST` : `Cannot update read-only attribute ${key}`,
    );
  });
  return Object.fromEntries(converted);
}

export function parseCreate<A extends Attributes>(schema: Schema<A>, caller: Caller, given: Json): Input<A> {
  const project_id = checked("project_id", text, given.project_id ?? given.tenant_id ?? caller.projectId);
  if (project_id !== (given.tenant_id ?? project_id)) throw malformed("'project_id' and 'tenant_id' do not match");
  if (project_id !== caller.projectId && !caller.admin) {
    throw malformed(
      "Specifying 'project_id' or 'tenant_id' other than the authenticated project in request requires admin or advsvc privileges",
    );
  }
  if (!project_id) throw malformed("Running without keystone AuthN requires that tenant_id is specified");
  const input = convert(schema, "create", given);
  const lacking = Object.keys(schema.attributes).find((key) => schema.attributes[key]?.required && !(key in input));
  if (lacking) throw malformed(`Failed to parse request. Required attribute '${lacking}' not specified`);
  enforceAdminOnly(schema, caller, "create", input);
  return { ...input, project_id } as Input<A>;
}

export function parseUpdate<A extends Attributes>(schema: Schema<A>, given: Json): Changes<A> {
  return convert(schema, "update", given) as Changes<A>;
}

export function enforceAdminOnly(
  schema: Schema<Attributes>,
  caller: Caller,
  verb: "create" | "update",
  input: Json,
): void {
  if (caller.admin) return;
  for (const [key, value] of Object.entries(input)) {
    const admin = schema.attributes[key]?.admin;
    if (admin && (verb === "update" || value !== dig(admin, "unless")))
      throw disallowed(`${verb}_${schema.singular}`, key);
  }
}

interface Labels {
  name?: string;
  description?: string;
}

/** The changes of an update, for a collection in which only the name and the description can change here. */
export function labelsOnly(what: string, { name, description, ...rest }: Labels): Labels {
  const [other] = Object.keys(rest);
  if (other) throw notModelled(`Updating ${what}'s ${other}`);
  return { ...(name !== undefined && { name }), ...(description !== undefined && { description }) };
}
