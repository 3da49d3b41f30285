import * as v from "valibot";
import type { Call } from "./call.ts";
import { DOMAIN } from "./directory.ts";

export const maybeText = v.nullish(v.string());
export const maybeFlag = v.nullish(v.boolean());
export const immutableOption = v.optional(v.strictObject({ immutable: maybeFlag }));

export function nameUpTo(length: number): v.GenericSchema<string | undefined> {
  return v.optional(v.pipe(v.string(), v.maxLength(length), v.trim(), v.nonEmpty()));
}

/** The domain of a new entry: the one asked for, else the token's scope, else the default one. */
export function domainFor({ identity, header }: Call, asked: unknown): string {
  const scope = identity.token(header("x-auth-token"))?.scope;
  return String(asked ?? (scope?.target === "domain" ? scope.id : DOMAIN.id));
}
