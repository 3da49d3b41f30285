import type { Account } from "../cloud/account.ts";
import type { Cloud } from "../cloud/cloud.ts";
import type { ResourceDefinition } from "../schema/definition.ts";
import type { Listed } from "../schema/listing.ts";
import { KINDS } from "../services/converge.ts";
import { Finder } from "./finder.ts";
import { Ownership } from "./ownership.ts";
import { Records } from "./records.ts";

const TIMEOUT_MS = 5 * 60_000;

/** Tells, from outside any stack, which one owns a listed object. */
export function stackOwners(
  account: Account,
  userId: string,
  projectId: string,
): (definition: ResourceDefinition, listed: Listed) => Promise<string | undefined> {
  const begin = (): Cloud => account.begin(undefined, TIMEOUT_MS);
  const outsider = { stack: "", adopts: false, adoptsFrom: undefined, userId };
  const ownership = new Ownership(outsider, new Finder(account, projectId), () => Records.load(begin(), begin));
  return async (definition, listed) => {
    const kind = KINDS.find(({ resource }) => resource.definition === definition);
    return kind && ownership.ownerOf(kind, listed);
  };
}
