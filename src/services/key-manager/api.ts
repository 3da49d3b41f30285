import * as v from "valibot";
import type { Cloud } from "../../cloud/cloud.ts";
import { tokenKeyIn } from "../../cloud/recovery/token.ts";
import { type Body, type Collection, idInUrl, parseReply, type Row } from "../../cloud/rest/collection.ts";
import { anyObject, maybeText, row, textMap, texts } from "../../cloud/rest/shapes.ts";

/** Barbican shows no ids, only URLs that end in them. */
function barbican<R extends Row, Name extends string>(
  name: Name,
  kind: string,
  shape: v.GenericSchema<unknown, R>,
  facts: Partial<Collection<R, Name>>,
): Collection<R, Name> {
  return {
    name,
    service: "key-manager",
    path: [`${kind}s`],
    listEnvelope: `${kind}s`,
    idKey: `${kind}_ref`,
    idInUrl: true,
    pagedByOffset: true,
    shape,
    status: { key: "status", pending: /^PENDING$/, failed: /^ERROR$/ },
    ...facts,
  };
}

const times = { created: maybeText, updated: maybeText };

/** `content_types` is absent until the secret has a payload. */
const secretShape = row({ ...times, expiration: maybeText, content_types: v.nullish(textMap) });
export type Secret = v.InferOutput<typeof secretShape>;

export const secrets = barbican("secret", "secret", secretShape, {
  bulk: {},
  // Nothing that its create sets can change, so a secret has no place for a token. Some releases name a nameless one by its id.
  recovery: {
    narrowBy: ["name"],
    // Barbican decodes the filter twice.
    filterText: encodeURIComponent,
    normal: ({ id, name }): Body => ({ name: name === id ? null : name }),
  },
});

export const secretMetadata = v.object({ metadata: textMap });

const holdsText = (secret: Secret): boolean => secret.content_types?.default?.startsWith("text/") === true;

/** A secret's payload: text as it is, and anything else in base64. `undefined` if it has none. */
export async function readPayload(cloud: Cloud, secret: Secret): Promise<string | undefined> {
  const accept = secret.content_types?.default;
  if (!accept) return undefined;
  const { body } = await cloud.call(secrets, [secret.id, "payload"], { headers: { accept } });
  return parseReply(v.instance(Buffer), body, "a payload").toString(holdsText(secret) ? "utf8" : "base64");
}

const containerShape = row({
  ...times,
  secret_refs: v.nullish(v.array(v.object({ name: maybeText, secret_ref: v.string() })), []),
  consumers: v.nullish(v.array(v.object({ name: maybeText, URL: maybeText })), []),
});

export const secretContainers = barbican("secret container", "container", containerShape, {
  bulk: {},
  recovery: {
    parents: ["secret_refs"],
    key: ["name", "type", "secret_refs"],
    normal: ({ secret_refs: held }): Body => ({
      secret_refs: (Array.isArray(held) ? held : []).map(({ secret_ref }) => idInUrl(String(secret_ref))).sort(),
    }),
  },
});

const orderShape = row({ ...times, meta: anyObject, error_reason: maybeText });

export const orders = barbican("order", "order", orderShape, {
  // An order cannot change, and no provider shows a key of `meta` that Barbican does not know.
  recovery: { token: tokenKeyIn("meta") },
  fault: (order) => order.error_reason ?? undefined,
});

export const accessList = v.object({
  read: v.optional(v.object({ ...times, "project-access": v.boolean(), users: v.optional(texts, []) })),
});
