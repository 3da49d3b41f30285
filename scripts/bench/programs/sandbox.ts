// A sandbox with an event loop of its own. It sends its login to its parent, and ends with the channel.
import { startSandbox } from "../../../src/sandbox/index.ts";

process.on("disconnect", () => process.exit());
process.send?.((await startSandbox()).env());
