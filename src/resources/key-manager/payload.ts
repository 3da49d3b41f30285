import { Readable } from "node:stream";
import { readPayload, secrets } from "../../api/key-manager.ts";
import { unlessHidden } from "../../cloud/cloud.ts";
import { ApiError } from "../../cloud/errors.ts";
import { part } from "../../kit/part.ts";
import { writeOnlySecret } from "../../kit/write-only.ts";
import { type Field, string } from "../../schema/field.ts";
import type { State } from "../../schema/inferred.ts";
import type { Draft, FinishOp } from "../../schema/operations.ts";
import { UNSEEN } from "../../schema/values.ts";

/** Barbican takes this type only in the request that makes the secret. */
const PKCS8 = "application/pkcs8";

const mediaType = (text: string): string => text.toLowerCase().replace(/; ?charset=utf-8$/, "");

export function contentType(doc: string): Field<string> {
  return string(doc).canonical(mediaType).oneOf("text/plain", "application/octet-stream", PKCS8);
}

const fields = {
  payload: string("The secret itself. A change, other than of white space around it, replaces the secret.")
    .sensitive()
    .canonical((text) => text.trim())
    .sticky(),
  ...writeOnlySecret(
    "payload",
    "The secret itself, kept out of plans and state. A new `payload_wo_version` replaces the secret.",
  ),
  payload_content_type: contentType("The payload's media type, which a payload needs.").sticky().forceNew(),
  payload_content_encoding: string("`base64` has a payload that is not `text/plain` decoded before it is stored.")
    .oneOf("base64", "binary")
    .forceNew(),
};
type Payload = typeof fields;

const BASE64 = /^[A-Za-z0-9+/]*={0,2}$/;

const textOf = (want: State<Payload>): string | undefined => want.payload ?? want.payload_wo;
const typeOf = (want: State<Payload>): string => mediaType(want.payload_content_type ?? "");
const isEncoded = (want: State<Payload>): boolean =>
  want.payload_content_encoding === "base64" && typeOf(want) !== "text/plain";

function bytesOf(want: State<Payload>): Buffer | undefined {
  const text = textOf(want);
  return text === undefined ? undefined : Buffer.from(text, isEncoded(want) ? "base64" : "utf8");
}

function plan(draft: Draft<Payload>): void {
  const { config, prior } = draft;
  if (!prior) return;
  if (config.payload_wo_version !== undefined) {
    draft.set("payload", undefined);
    // Taking the same payload out of the state, or an imported one, needs no new secret.
    const same = typeof config.payload_wo === "string" && config.payload_wo.trim() === prior.payload?.trim();
    if (same || draft.unclaimed("payload_wo_version")) return;
  }
  // An import shows binary data in base64, however the configuration gives it.
  const asImported = typeof config.payload === "string" && Buffer.from(config.payload).toString("base64");
  const isRaw = typeOf(prior) !== "text/plain" && config.payload_content_encoding !== "base64";
  if (draft.unclaimed("payload") && isRaw && asImported === prior.payload) draft.keep("payload");
  for (const name of ["payload", "payload_wo_version"] as const) if (draft.changed(name)) draft.replace(name);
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
    // A secret takes one payload, so this is the echo of our own.
    if (!(error instanceof ApiError && error.status === 409 && error.resent)) throw error;
  }
}

/** It follows the create where it can: the access list is then in force first, and no white space is cut off. */
export const payload = part(secrets, {
  fields,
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
  async read(secret, { cloud, known }) {
    // A payload never changes, so one that the state holds is not fetched again.
    const isWanted = known.payload === undefined && known.payload_wo_version === undefined;
    return {
      payload: (isWanted ? await unlessHidden(readPayload(cloud, secret)) : undefined) ?? UNSEEN,
      payload_wo: UNSEEN,
      payload_wo_version: UNSEEN,
      payload_content_type: secret.content_types?.default ?? UNSEEN,
      payload_content_encoding: UNSEEN,
    };
  },
});
