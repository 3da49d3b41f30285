// A provider that answers a plan at once and asks no cloud, so that what remains is the engine's time.
import { encode } from "@msgpack/msgpack";
import { PROVIDER_RPCS } from "../../../src/provider/wire/protocol.ts";
import { lazyService } from "../../../src/provider/wire/rpc.ts";
import { serve } from "../../../src/provider/wire/server.ts";

declare const PREBUILT_SCHEMA: string;
declare const PREBUILT_IDENTITY_SCHEMAS: string;

const NO_ERRORS = { diagnostics: [] };
const accept = async (): Promise<typeof NO_ERRORS> => NO_ERRORS;
const refuse = (): Promise<never> => Promise.reject(new Error("The floor serves only plans that change nothing."));

void serve({
  ...lazyService(PROVIDER_RPCS, refuse),
  getProviderSchema: () => Buffer.from(PREBUILT_SCHEMA, "base64"),
  getResourceIdentitySchemas: () => Buffer.from(PREBUILT_IDENTITY_SCHEMAS, "base64"),
  validateProviderConfig: accept,
  validateResourceConfig: accept,
  validateDataResourceConfig: accept,
  configureProvider: accept,
  async upgradeResourceState({ rawState }) {
    const msgpack = encode(JSON.parse(Buffer.from(rawState?.json ?? []).toString()));
    return { ...NO_ERRORS, upgradedState: { msgpack, json: new Uint8Array() } };
  },
  readResource: async (request) => ({
    ...NO_ERRORS,
    newState: request.currentState,
    private: request.private,
    newIdentity: request.currentIdentity,
  }),
  planResourceChange: async ({ priorState, priorPrivate, priorIdentity }) => ({
    ...NO_ERRORS,
    plannedState: priorState,
    plannedPrivate: priorPrivate,
    plannedIdentity: priorIdentity,
    requiresReplace: [],
    legacyTypeSystem: true,
  }),
  stopProvider: async () => ({ error: "" }),
});
