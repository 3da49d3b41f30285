import { migrateImport } from "../schema/imported.ts";
import { membersOf } from "../schema/meaning.ts";
import type { PrivateState } from "../schema/private-state.ts";
import type { Values } from "../schema/values.ts";

/** Private state is a JSON object. Upstream keeps its timeouts there under other keys, and ignores ours. */
const KEY = "stackwright";

function parse(bytes: Uint8Array): Values {
  return bytes.length > 0 ? membersOf(JSON.parse(Buffer.from(bytes).toString())) : {};
}

export function decodePrivate(bytes: Uint8Array): PrivateState {
  return migrateImport(membersOf(parse(bytes)[KEY]));
}

export function encodePrivate(bytes: Uint8Array, privateState: Readonly<PrivateState>): Uint8Array {
  const hasEntries = Object.values(privateState).some((value) => value !== undefined);
  return Buffer.from(JSON.stringify({ ...parse(bytes), [KEY]: hasEntries ? privateState : undefined }));
}
