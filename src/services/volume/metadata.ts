import * as v from "valibot";
import { part } from "../../kit/part.ts";
import { string } from "../../schema/field.ts";
import { type PrivateState, privateEntry } from "../../schema/private-state.ts";
import { isRecord } from "../../schema/values.ts";
import { volumes } from "./api.ts";

type Metadata = Record<string, string>;

/** Cinder stores these elsewhere and only shows them in the metadata. Writing them back would store stale copies. */
const SHOWN_KEYS = ["attached_mode", "readonly"];
const CINDER_KEYS = [...SHOWN_KEYS, "src_backup_id"];

/** The keys that the configuration gave last; `null` if it has never given any. */
const ownKeys = privateEntry("metadata_keys", v.nullable(v.array(v.string())));

/** Called on create, where nothing may fail after the request. */
export function claimMetadata(privateState: PrivateState, metadata: Metadata): void {
  const keys = Object.keys(metadata);
  ownKeys.set(privateState, keys.length > 0 ? keys : null);
}

function pick(metadata: Metadata, wanted: (key: string) => boolean): Metadata {
  return Object.fromEntries(Object.entries(metadata).filter(([key]) => wanted(key)));
}

/** The keys to remove. After an import, or in state that upstream wrote, all but Cinder's own count as the configuration's. */
function droppedKeys(privateState: Readonly<PrivateState>, prior: Metadata, want: object): string[] {
  const own = ownKeys.get(privateState);
  const isOurs = (key: string): boolean =>
    own === undefined ? !CINDER_KEYS.includes(key) : (own?.includes(key) ?? false);
  return Object.keys(prior).filter((key) => isOurs(key) && !Object.hasOwn(want, key));
}

export const metadata = part(volumes, {
  fields: {
    metadata: string("Key-value pairs. Keys that Cinder or others add are left alone.")
      .map()
      .auto()
      .whenEmpty({ zero: "clears" }),
  },
  plan(draft) {
    const { prior, privateState } = draft;
    const want = draft.planned("metadata");
    if (!prior || !isRecord(want)) return;
    const inForce = Object.entries(want).every(([key, value]) => prior.metadata[key] === value);
    const dropped = droppedKeys(privateState, prior.metadata, want);
    if (inForce && dropped.length === 0) draft.keep("metadata");
  },
  async update({ cloud, id, privateState, prior, want }) {
    const dropped = droppedKeys(privateState, prior.metadata, want.metadata);
    // POST merges, so it cannot undo another writer's change. Only PUT can remove every kind of key.
    const merges = dropped.length === 0;
    const current = merges ? {} : ((await cloud.fetch(volumes, id))?.metadata ?? {});
    const others = pick(current, (key) => !dropped.includes(key) && !SHOWN_KEYS.includes(key));
    const body = { metadata: { ...others, ...want.metadata } };
    await cloud.call(volumes, [id, "metadata"], { method: merges ? "POST" : "PUT", body, repeatable: true });
    ownKeys.set(privateState, Object.keys(want.metadata));
  },
  read: (volume, { privateState }) => ({
    metadata: pick(volume.metadata ?? {}, (key) => ownKeys.get(privateState)?.includes(key) ?? true),
  }),
});
