import { migrateImport } from "../schema/imported.ts";
import { membersOf } from "../schema/meaning.ts";
import type { Memory } from "../schema/memory.ts";
import type { Values } from "../schema/values.ts";

/** Private state is a JSON object. Upstream keeps its timeouts there under other keys, and ignores ours. */
const KEY = "stackwright";

function parse(bytes: Uint8Array): Values {
  return bytes.length > 0 ? membersOf(JSON.parse(Buffer.from(bytes).toString())) : {};
}

export function memoryIn(bytes: Uint8Array): Memory {
  return migrateImport(membersOf(parse(bytes)[KEY]));
}

export function withMemory(bytes: Uint8Array, memory: Readonly<Memory>): Uint8Array {
  const remembers = Object.values(memory).some((value) => value !== undefined);
  return Buffer.from(JSON.stringify({ ...parse(bytes), [KEY]: remembers ? memory : undefined }));
}
