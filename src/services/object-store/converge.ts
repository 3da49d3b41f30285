// The kinds that need more than their definitions say. `npm run kinds` adds the others.
import { createHash } from "node:crypto";
import { kind } from "../../kit/kind.ts";
import type { AdjustedPair, ArgumentPair } from "../../schema/kind.ts";
import { membersOf } from "../../schema/meaning.ts";
import { at, head } from "./api.ts";
import * as resources from "./index.ts";
import { folded, metadataIn } from "./metadata.ts";

/** An import spells keys in Swift's way. This gives the declared keys, as they are declared. */
function declaredKeys({ declared, current }: ArgumentPair): AdjustedPair {
  const held = new Map(Object.entries(membersOf(current)).map(([key, value]) => [folded(key), value]));
  const keys = Object.keys(membersOf(declared)).filter((key) => held.has(folded(key)));
  return { current: Object.fromEntries(keys.map((key) => [key, held.get(folded(key)) ?? null])) };
}

/** An import does not fetch an object's data, but shows its MD5. */
function sameByEtag({ declared, state }: ArgumentPair): AdjustedPair {
  const isSame = typeof declared === "string" && createHash("md5").update(declared).digest("hex") === state.etag;
  return isSame ? { current: declared } : {};
}

/** Swift's create is also its update, and its lists lag. */
const unlessAbsent = (found: unknown): string | undefined =>
  found ? "It exists already, though Swift does not list it yet. Run again in a moment." : undefined;

const beforeCompare = { metadata: declaredKeys };

export const container = kind({ name: "container" }, resources.container, {
  mark: "metadata",
  unique: true,
  holdsData: true,
  toDeleteData: { force_destroy: true },
  concealed: ["container_sync_key"],
  beforeCompare,
  async markedRow(cloud, id) {
    const headers = await head(cloud, at(id));
    return headers && { id, metadata: Object.fromEntries(metadataIn("container", headers)) };
  },
  createProblem: async (cloud, { name }) => unlessAbsent(await head(cloud, at(String(name)))),
});
export const storageObject = kind({ name: "object" }, resources.object, {
  holdsData: true,
  concealed: ["content"],
  unread: ["source", "copy_from"],
  beforeCompare: { ...beforeCompare, content: sameByEtag },
  createProblem: async (cloud, { container_name, name }) =>
    unlessAbsent(await head(cloud, at(String(container_name), String(name)))),
});
export const storageAccount = kind({ name: "account" }, resources.account, { beforeCompare });
