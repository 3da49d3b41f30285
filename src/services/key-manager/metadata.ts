import type { Cloud } from "../../cloud/cloud.ts";
import { ApiError, unlessGone, unlessHidden } from "../../cloud/errors.ts";
import { type Collection, parseReply } from "../../cloud/rest/collection.ts";
import { ownMetadata } from "../../kit/metadata.ts";
import { part } from "../../kit/part.ts";
import { NOT_READ } from "../../schema/values.ts";
import { type Secret, secretMetadata, secrets } from "./api.ts";

type Metadata = Record<string, string>;

const parseMetadata = (body: unknown): Metadata => parseReply(secretMetadata, body, "a secret's metadata").metadata;

/** `undefined` if a policy hides it. */
export async function readMetadata(cloud: Cloud, id: string): Promise<Metadata | undefined> {
  const reply = await unlessHidden(cloud.call(secrets, [id, "metadata"]));
  return reply && parseMetadata(reply.body);
}

/** In a URL, Barbican's router takes these keys for members of its own controller, and answers 404 or 500. */
const UNADDRESSABLE = /^(index|secret|user_meta_repo|metadatum_validator|(on|get_acl|_)_.*)$/;

/** Changes a key that exists, or without a value removes it. */
async function change(cloud: Cloud, id: string, key: string, value?: string): Promise<unknown> {
  if (!UNADDRESSABLE.test(key)) {
    const path = [id, "metadata", key];
    if (value === undefined) return unlessGone(cloud.call(secrets, path, { method: "DELETE" }));
    return cloud.call(secrets, path, { method: "PUT", body: { key, value } });
  }
  const all = parseMetadata((await cloud.call(secrets, [id, "metadata"])).body);
  if (all[key] === value) return;
  return cloud.call(secrets, [id, "metadata"], { method: "PUT", body: { metadata: { ...all, [key]: value } } });
}

/** Key by key, so that others' keys stay. Barbican keeps keys in lower case. */
async function write(cloud: Cloud, id: string, dropped: readonly string[], wanted: Metadata): Promise<void> {
  for (const key of dropped) await change(cloud, id, key.toLowerCase());
  for (const [key, value] of Object.entries(wanted)) {
    const body = { key: key.toLowerCase(), value };
    try {
      await cloud.call(secrets, [id, "metadata"], { method: "POST", body, repeatable: true });
    } catch (error) {
      if (!(error instanceof ApiError && error.status === 409)) throw error;
      await change(cloud, id, body.key, value);
    }
  }
}

const { fields, plan, update, read } = ownMetadata(secrets as Collection<Secret & { metadata: Metadata }>, write);

/** A secret's metadata is no part of its row. */
export const metadata = part(secrets, {
  fields,
  plan,
  update,
  afterCreate: ({ cloud, id, want }) => write(cloud, id, [], want.metadata),
  async read(secret, op) {
    const all = await readMetadata(op.cloud, secret.id);
    if (!all) return { metadata: NOT_READ, all_metadata: NOT_READ };
    const spellings = new Map(Object.keys(op.known.metadata).map((key) => [key.toLowerCase(), key]));
    const respelt = Object.entries(all).map(([key, value]) => {
      const name = spellings.get(key) ?? key;
      const asked = op.known.metadata[name];
      // Barbican drops the blanks around a value.
      return [name, asked?.trim() === value ? asked : value];
    });
    return { ...(await read({ ...secret, metadata: Object.fromEntries(respelt) }, op)), all_metadata: all };
  },
});
