// Writes the library's list of kinds.
import { KINDS_FILE, kindsSource } from "./kinds/source.ts";
import { writeAtomically } from "./write-atomically.ts";

await writeAtomically(KINDS_FILE, await kindsSource());
