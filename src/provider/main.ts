import { setFlagsFromString } from "node:v8";
import { withoutMessage } from "../cloud/http/secrets.ts";
import { Provider } from "./service.ts";
import { log } from "./wire/log.ts";
import { serve } from "./wire/server.ts";

/** The encoded schema in base64. The build fills it in, since encoding it would slow every command. */
declare const PREBUILT_SCHEMA: string;

// Optimising the HTTP parser's WebAssembly costs more than a run could win back.
setFlagsFromString("--liftoff-only");

process.on("uncaughtException", (error) => {
  // The engines show users what follows "panic:".
  process.stderr.write(`panic: ${withoutMessage(error?.stack ?? "")}\n`);
  process.exit(2);
});

void serve(new Provider({ log }, () => Buffer.from(PREBUILT_SCHEMA, "base64")));
