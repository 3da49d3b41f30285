// A sandbox in a child process. It sends its login to its parent, and exits when the IPC channel closes.
import { startSandbox } from "../../../src/sandbox/index.ts";

process.on("disconnect", () => process.exit());
const { user, ...options } = JSON.parse(String(process.argv[2]));
process.send?.((await startSandbox(options)).env(user));
