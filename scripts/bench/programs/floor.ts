// A provider that answers a plan at once and asks no cloud, so that what remains is the engine's time.
import { encode } from "@msgpack/msgpack";
import { serve } from "../../../src/provider/wire/server.ts";

declare const PREBUILT_SCHEMA: string;

const FINE = { diagnostics: [] };
const accept = async (): Promise<typeof FINE> => FINE;
const refuse = (): Promise<never> => Promise.reject(new Error("The floor serves only plans that change nothing."));

void serve({
  getProviderSchema: () => Buffer.from(PREBUILT_SCHEMA, "base64"),
  validateProviderConfig: accept,
  validateResourceConfig: accept,
  validateDataResourceConfig: accept,
  configureProvider: accept,
  async upgradeResourceState({ rawState }) {
    const msgpack = encode(JSON.parse(Buffer.from(rawState?.json ?? []).toString()));
    return { ...FINE, upgradedState: { msgpack, json: new Uint8Array() } };
  },
  readResource: async (request) => ({ ...FINE, newState: request.currentState, private: request.private }),
  planResourceChange: async ({ priorState, priorPrivate }) => ({
    ...FINE,
    plannedState: priorState,
    plannedPrivate: priorPrivate,
    requiresReplace: [],
    legacyTypeSystem: true,
  }),
  stopProvider: async () => ({ error: "" }),
  getMetadata: refuse,
  applyResourceChange: refuse,
  importResourceState: refuse,
  moveResourceState: refuse,
  readDataSource: refuse,
  validateEphemeralResourceConfig: refuse,
  openEphemeralResource: refuse,
});
