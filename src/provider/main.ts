import { withoutMessage } from "../cloud/http/secrets.ts";
import { log } from "./wire/log.ts";
import { type ProviderService, serve } from "./wire/server.ts";

/** The encoded schema in base64. The build fills it in, since encoding it would slow every command. */
declare const PREBUILT_SCHEMA: string;
/** The environment variables under which the prebuilt schema does not hold. */
declare const SCHEMA_VARIABLES: string[];

process.on("uncaughtException", (error) => {
  // The engines show users what follows "panic:".
  process.stderr.write(`panic: ${withoutMessage(error?.stack ?? "")}\n`);
  process.exit(2);
});

let loaded: Promise<ProviderService> | undefined;

/** One launch of every command asks only for the schema, and so loads no definition. */
function provider(): Promise<ProviderService> {
  loaded ??= import("./service.ts").then(({ Provider }) => new Provider({ log }));
  return loaded;
}

void serve({
  getProviderSchema: async () =>
    SCHEMA_VARIABLES.some((name) => process.env[name])
      ? (await provider()).getProviderSchema()
      : Buffer.from(PREBUILT_SCHEMA, "base64"),
  getMetadata: async () => (await provider()).getMetadata(),
  stopProvider: async () => (await provider()).stopProvider(),
  validateProviderConfig: async (request) => (await provider()).validateProviderConfig(request),
  validateResourceConfig: async (request) => (await provider()).validateResourceConfig(request),
  validateDataResourceConfig: async (request) => (await provider()).validateDataResourceConfig(request),
  upgradeResourceState: async (request) => (await provider()).upgradeResourceState(request),
  moveResourceState: async (request) => (await provider()).moveResourceState(request),
  configureProvider: async (request) => (await provider()).configureProvider(request),
  readResource: async (request) => (await provider()).readResource(request),
  planResourceChange: async (request) => (await provider()).planResourceChange(request),
  applyResourceChange: async (request) => (await provider()).applyResourceChange(request),
  importResourceState: async (request) => (await provider()).importResourceState(request),
  readDataSource: async (request) => (await provider()).readDataSource(request),
  validateEphemeralResourceConfig: async (request) => (await provider()).validateEphemeralResourceConfig(request),
  openEphemeralResource: async (request) => (await provider()).openEphemeralResource(request),
});
