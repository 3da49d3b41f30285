import { Readable } from "node:stream";
import { ApiError, CloudError, unlessHidden } from "../../cloud/errors.ts";
import { part } from "../../kit/part.ts";
import { writeOnlySecret } from "../../kit/write-only.ts";
import { type Field, string } from "../../schema/field.ts";
import type { State } from "../../schema/inferred.ts";
import type { Draft, FinishOp, UpdateOp } from "../../schema/operations.ts";
import { NOT_READ } from "../../schema/values.ts";
import { readPayload, secrets } from "./api.ts";

/** Barbican takes this type only in the request that makes the secret. */
const PKCS8 = "application/pkcs8";

const mediaType = (text: string): string => text.toLowerCase().replace(/; ?charset=utf-8$/, "");

/** Its argument is any text, since a charset may follow the media type. */
export function contentType(doc: string): Field<string> {
  return string(doc).canonical(mediaType).oneOf("text/plain", "application/octet-stream", PKCS8);
}

const fields = {
  payload: string(
    "The secret itself. A change, other than of white space around it, replaces the secret. An import does not read it: the first apply checks it.",
  )
    .sensitive()
    .canonical((text) => text.trim())
    .whenEmpty({ stored: "null", omitted: "keeps" }),
  ...writeOnlySecret(
    "payload",
    "The secret itself, kept out of plans and state. A new `payload_wo_version` replaces the secret.",
  ),
  payload_content_type: contentType("The payload's media type, which a payload needs.")
    .whenEmpty({ omitted: "keeps" })
    .forceNew(),
  payload_content_encoding: string("`base64` has a payload that is not `text/plain` decoded before it is stored.")
    .oneOf("base64", "binary")
    .forceNew(),
};
type Payload = typeof fields;

export const contentTypes = string("The payload's media type, under `default`.").map().computed();
const uses = { content_types: contentTypes };
type WithTypes = Payload & typeof uses;

const BASE64 = /^[A-Za-z0-9+/]*={0,2}$/;

const textOf = (want: State<Payload>): string | undefined => want.payload ?? want.payload_wo;
const typeOf = (want: State<Payload>): string => mediaType(want.payload_content_type ?? "");
const isEncoded = (want: State<Payload>): boolean =>
  want.payload_content_encoding === "base64" && typeOf(want) !== "text/plain";

function bytesOf(want: State<Payload>): Buffer | undefined {
  const text = textOf(want);
  return text === undefined ? undefined : Buffer.from(text, isEncoded(want) ? "base64" : "utf8");
}

/** The secret holds a payload that no apply has stated, as after an import. */
const isUnstated = (prior: State<WithTypes>): boolean =>
  prior.payload === undefined && prior.payload_wo_version === undefined && prior.content_types.default !== undefined;

function plan(draft: Draft<WithTypes>): void {
  const { config, prior } = draft;
  if (!prior) return;
  const isWriteOnly = config.payload_wo_version !== undefined;
  if (isWriteOnly) draft.set("payload", undefined);
  // Taking the same payload out of the state, or stating none, needs no new secret.
  const same = typeof config.payload_wo === "string" && config.payload_wo.trim() === prior.payload?.trim();
  if (same || isUnstated(prior) || (!isWriteOnly && config.payload === undefined)) return;
  for (const name of ["payload", "payload_wo_version"] as const) if (draft.changed(name)) draft.replace(name);
}

/** A plan cannot see the payload, so the update that first states it compares the two. */
async function verify({ cloud, id, want, prior, warn }: UpdateOp<WithTypes>): Promise<void> {
  const text = textOf(want);
  if (text === undefined || !isUnstated(prior)) return;
  const held = await unlessHidden(readPayload(cloud, await cloud.require(secrets, id)));
  if (held === undefined) return warn("The secret's payload cannot be read, so the configured one is taken on trust.");
  const sameBytes = typeOf(want) !== "text/plain" && held === bytesOf(want)?.toString("base64");
  if (sameBytes || held.trim() === text.trim()) return;
  throw new CloudError(
    "The secret holds another payload, and a payload cannot change. Correct the configuration, or apply with -replace to make a new secret.",
  );
}

async function upload({ cloud, id, want }: FinishOp<Payload>): Promise<void> {
  const bytes = bytesOf(want);
  if (!bytes || typeOf(want) === PKCS8) return;
  try {
    await cloud.call(secrets, [id], {
      method: "PUT",
      upload: { open: () => Readable.from([bytes]), length: bytes.length },
      headers: { "content-type": typeOf(want) },
    });
  } catch (error) {
    // A secret takes only one payload, so this conflict means that our own earlier attempt succeeded.
    if (!(error instanceof ApiError && error.status === 409 && error.resent)) throw error;
  }
}

/**
 * Where possible the payload is sent after the create. The access list is then in force first, and no white space is
 * cut off.
 */
export const payload = part(secrets, {
  fields,
  uses,
  rules: {
    payload_content_type: (want) => textOf(want) !== undefined && !typeOf(want) && "must be set for a payload",
    payload_content_encoding: (want) =>
      isEncoded(want) && !BASE64.test(textOf(want)?.replace(/\s/g, "") ?? "") && "is base64, but the payload is not",
  },
  plan,
  createBody({ want }) {
    const encoded = typeOf(want) === PKCS8 ? bytesOf(want)?.toString("base64") : undefined;
    return encoded ? { payload: encoded, payload_content_type: PKCS8, payload_content_encoding: "base64" } : undefined;
  },
  afterCreate: upload,
  update: verify,
  // A read cannot know whether the configuration keeps the payload out of the state, so it never fetches it.
  read: (secret, { known }) => ({
    payload: known.payload,
    payload_wo: NOT_READ,
    payload_wo_version: NOT_READ,
    payload_content_type: secret.content_types?.default ?? NOT_READ,
    payload_content_encoding: NOT_READ,
  }),
});
