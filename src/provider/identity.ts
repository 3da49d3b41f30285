// Resource identity in the protocol's calls. Each reply's identity replaces the stored one, so a reply that leaves an
// object in the state must carry it, also beside an error.
import type { Account } from "../cloud/account.ts";
import { unlessFailed } from "../cloud/errors.ts";
import { conform } from "../lifecycle/conform.ts";
import { hasIdentity, IDENTITY_FIELDS, identify } from "../lifecycle/identify.ts";
import { importFromAnyRegion } from "../lifecycle/import-anywhere.ts";
import { importObject } from "../lifecycle/read.ts";
import type { Outcome } from "../lifecycle/run.ts";
import type { ResourceDefinition } from "../schema/definition.ts";
import { membersOf } from "../schema/meaning.ts";
import type { Values } from "../schema/values.ts";
import { resources } from "../services/index.ts";
import { decode, encode, isNull } from "./codec.ts";
import type { Configuration } from "./configuration.ts";
import * as wire from "./wire/generated/tfplugin6.ts";

type WireIdentity = wire.ResourceIdentityData | undefined;

export const encodeIdentity = (identity: Values): wire.ResourceIdentityData => ({
  identityData: encode(IDENTITY_FIELDS, identity),
});

export function encodeIdentitySchemas(): Uint8Array {
  const identityAttributes = Object.entries(IDENTITY_FIELDS).map(([name, { spec }]) => ({
    name,
    type: Buffer.from('"string"'),
    description: spec.doc,
    requiredForImport: spec.mode === "required",
    optionalForImport: spec.mode !== "required",
  }));
  const identified = [...resources.values()].filter(hasIdentity);
  const identitySchemas = Object.fromEntries(identified.map(({ type }) => [type, { version: 0, identityAttributes }]));
  return wire.GetResourceIdentitySchemas_Response.encode({ identitySchemas }).finish();
}

/** The identity in a state file. */
export function storedIdentity(raw: wire.RawState | undefined): WireIdentity {
  if (!raw?.json.length) return undefined;
  const identity = conform(IDENTITY_FIELDS, membersOf(JSON.parse(Buffer.from(raw.json).toString())));
  return identity.id ? encodeIdentity(identity) : undefined;
}

/** What the engine holds for an object that exists. The create half of a replacement is sent the old object's. */
export function heldIdentity(state: wire.DynamicValue | undefined, identity: WireIdentity): WireIdentity {
  return isNull(state) || isNull(identity?.identityData) ? undefined : identity;
}

/** An identity is derived once, and then kept. If that cannot be done now, a later refresh does it. */
export async function identityOf(
  configuration: Configuration,
  type: string,
  state: wire.DynamicValue | undefined,
  held?: WireIdentity,
): Promise<WireIdentity> {
  const definition = resources.get(type);
  if (!definition || !hasIdentity(definition) || isNull(state)) return undefined;
  if (held) return held;
  const derive = async (): Promise<WireIdentity> => {
    const values = decode(definition.fields, state);
    return values?.id
      ? encodeIdentity(await identify(definition, configuration.account.connection, values))
      : undefined;
  };
  return unlessFailed(derive());
}

export async function withReadIdentity(
  configuration: Configuration,
  { typeName, currentState, currentIdentity }: wire.ReadResource_Request,
  reply: wire.ReadResource_Response,
): Promise<wire.ReadResource_Response> {
  const held = heldIdentity(currentState, currentIdentity);
  // A read may fail because the login is the wrong one, and then nothing may be derived from that login.
  const hasFailed = reply.diagnostics.some(({ severity }) => severity === wire.Diagnostic_Severity.ERROR);
  return { ...reply, newIdentity: hasFailed ? held : await identityOf(configuration, typeName, reply.newState, held) };
}

export async function withAppliedIdentity(
  configuration: Configuration,
  { typeName, priorState, plannedIdentity }: wire.ApplyResourceChange_Request,
  reply: wire.ApplyResourceChange_Response,
): Promise<wire.ApplyResourceChange_Response> {
  const held = heldIdentity(priorState, plannedIdentity);
  return { ...reply, newIdentity: await identityOf(configuration, typeName, reply.newState, held) };
}

/** Imports by the request's identity, or else by its id. */
export function importRequested(
  definition: ResourceDefinition,
  account: Account,
  request: wire.ImportResourceState_Request,
): Promise<Outcome> {
  const { id = request.id, region } = decode(IDENTITY_FIELDS, request.identity?.identityData) ?? {};
  const text = String(id ?? "");
  return region ? importObject(definition, account, text, { region }) : importFromAnyRegion(definition, account, text);
}
