import { withoutMessage } from "../cloud/http/secrets.ts";
import { log } from "./wire/log.ts";
import { PROVIDER_RPCS } from "./wire/protocol.ts";
import { lazyService } from "./wire/rpc.ts";
import { serve } from "./wire/server.ts";

/** The encoded schema in base64. The build fills it in, since encoding it would slow every command. */
declare const PREBUILT_SCHEMA: string;
/** Likewise the identity schemas, which every launch is asked for. */
declare const PREBUILT_IDENTITY_SCHEMAS: string;
/** The environment variables under which the prebuilt schema does not hold. */
declare const SCHEMA_VARIABLES: string[];
/** The version in package.json. */
declare const RELEASE: string;

if (process.argv.includes("--version")) {
  process.stdout.write(`Stackwright ${RELEASE}\n`);
  process.exit(0);
}
log("info", `Stackwright ${RELEASE}`);

process.on("uncaughtException", (error) => {
  // The engines show users what follows "panic:".
  process.stderr.write(`panic: ${withoutMessage(error?.stack ?? "")}\n`);
  process.exit(2);
});

// One launch of every command asks only for the schema, so the definitions are loaded at the first other call.
const provider = lazyService(PROVIDER_RPCS, async () => {
  const { launchedProvider } = await import("./service.ts");
  return launchedProvider({ log }, RELEASE);
});

void serve({
  ...provider,
  getProviderSchema: () =>
    SCHEMA_VARIABLES.some((name) => process.env[name])
      ? provider.getProviderSchema()
      : Buffer.from(PREBUILT_SCHEMA, "base64"),
  getResourceIdentitySchemas: () => Buffer.from(PREBUILT_IDENTITY_SCHEMAS, "base64"),
});
