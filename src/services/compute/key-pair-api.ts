import * as v from "valibot";
import { ApiError } from "../../cloud/errors.ts";
import type { RestClient } from "../../cloud/rest/client.ts";
import { type Collection, parseReply, type Row } from "../../cloud/rest/collection.ts";
import { maybeText, row } from "../../cloud/rest/shapes.ts";

const keypairShape = row({ public_key: maybeText, fingerprint: maybeText, user_id: maybeText });
export type Keypair = v.InferOutput<typeof keypairShape>;

export const keypairs: Collection<Keypair, "key pair"> = {
  name: "key pair",
  service: "compute",
  path: ["os-keypairs"],
  envelope: "keypair",
  listEnvelope: "keypairs",
  shape: keypairShape,
  idKey: "name",
  // The first with `user_id`. From 2.92 on, Nova generates no keys.
  microversion: "2.10",
  recovery: { unique: true },
};

const listedPair = v.object({ name: v.string(), fingerprint: v.nullish(v.string()) });
const keypairList = v.object({ keypairs: v.array(v.object({ keypair: listedPair })) });

export async function listPairs(
  cloud: RestClient,
  user_id: string | undefined,
): Promise<v.InferOutput<typeof listedPair>[]> {
  const { body } = await cloud.call(keypairs, [], { query: { user_id } });
  return parseReply(keypairList, body, "the key pair list").keypairs.map(({ keypair }) => keypair);
}

/** Reads at the first of these microversions that the service has, else at the collection's own. */
export async function atNewest<R extends Row, T>(
  collection: Collection<R>,
  microversions: readonly string[],
  read: (collection: Collection<R>) => Promise<T>,
): Promise<T> {
  for (const microversion of microversions) {
    try {
      return await read({ ...collection, microversion });
    } catch (error) {
      if (!(error instanceof ApiError && error.status === 406)) throw error;
    }
  }
  return read(collection);
}
