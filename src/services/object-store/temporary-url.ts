import { createHash, createHmac } from "node:crypto";
import { unescape as percentDecode } from "node:querystring";
import * as v from "valibot";
import type { Cloud } from "../../cloud/cloud.ts";
import { CloudError } from "../../cloud/errors.ts";
import { buildUrl } from "../../cloud/http/urls.ts";
import { resource } from "../../schema/definition.ts";
import { bool, int, string } from "../../schema/field.ts";
import { privateEntry } from "../../schema/private-state.ts";
import { NOT_READ } from "../../schema/values.ts";
import { at, head } from "./api.ts";
import { metadataIn } from "./metadata.ts";
import { containerName, objectName } from "./text.ts";

/** Lasts until the read that ends the create, which must find even a URL that has expired by then. */
const justMade = privateEntry("just_made", v.boolean());

async function signingKey(cloud: Cloud, container: string): Promise<string> {
  const headers = await head(cloud, at(container));
  if (!headers) throw new CloudError(`There is no container ${JSON.stringify(container)}.`);
  const own = metadataIn("container", headers);
  const shared = metadataIn("account", own.has("temp-url-key") ? {} : ((await head(cloud, at())) ?? {}));
  const key = ["temp-url-key", "temp-url-key-2"].flatMap((name) => [own.get(name), shared.get(name)]).find(Boolean);
  if (!key)
    throw new CloudError(
      "Neither the container nor the account shows a Temp-URL-Key in its metadata. Set one, or give key.",
    );
  return key;
}

const hasExpired = (url: string | undefined): boolean =>
  Number(/temp_url_expires=(\d+)/.exec(url ?? "")?.[1]) * 1000 < Date.now();

export const temporaryUrl = resource("openstack_objectstorage_tempurl_v1", {
  doc: "A signed URL that opens one object for a while, without a login. A destroy does not revoke it: only a new key does.",
  fields: {
    container: containerName("The object's container."),
    object: objectName("The object's name."),
    method: string("The request that it allows.").oneOf("get", "post").default("get").forceNew(),
    ttl: int("For how many seconds it works.").required().forceNew(),
    split: string("Where the signed part of the path begins. Defaults to `/v1/`.")
      .whenEmpty({ stored: "null" })
      .forceNew(),
    key: string(
      "The key to sign with. It defaults to the container's `Temp-URL-Key`, then to the account's. Ceph accepts only the account's.",
    )
      .sensitive()
      .forceNew(),
    digest: string("The signature's hash. Defaults to `sha1`.")
      .whenEmpty({ stored: "null" })
      .oneOf("sha1", "sha256", "sha512")
      .forceNew(),
    regenerate: bool("Makes a new URL in the first apply after it has expired.")
      .whenEmpty({ stored: "null" })
      .forceNew(),
    url: string("The URL.").computed().sensitive(),
  },
  identity: { none: "It is a signature, and no object in the cloud." },
  list: { none: "The cloud keeps no record of the URLs that were signed." },
  keys: { by: [] },
  async create({ cloud, want, record, privateState }) {
    const { split = "/v1/", digest = "sha1" } = want;
    const base = await cloud.connection.endpoint("object-store", cloud.region);
    const start = `${base}/`.indexOf(split);
    if (start < 0) throw new CloudError(`Swift's endpoint ${base} has no ${JSON.stringify(split)} in it. Set split.`);
    const key = want.key ?? (await signingKey(cloud, want.container));
    const expires = Math.floor(Date.now() / 1000) + want.ttl;
    const path = `${percentDecode(base.slice(start))}/${want.container}/${want.object}`;
    const hmac = createHmac(digest, key).update(`${want.method.toUpperCase()}\n${expires}\n${path}`);
    // Older releases of Swift take SHA-512 only in this form, and Ceph needs its padding.
    const signature = digest === "sha512" ? `sha512:${hmac.digest("base64url")}==` : hmac.digest("hex");
    const url = buildUrl(base, [want.container, want.object], {
      temp_url_sig: signature,
      temp_url_expires: expires,
    }).href;
    record({ url });
    justMade.set(privateState, true);
    return createHash("md5").update(url).digest("hex");
  },
  async read({ known, privateState }) {
    const isNew = justMade.get(privateState);
    justMade.set(privateState, undefined);
    if (known.regenerate && !isNew && hasExpired(known.url)) return undefined;
    const { container, object, method, ttl, split, digest, regenerate, url } = known;
    return { container, object, method, ttl, split, digest, regenerate, url, key: NOT_READ };
  },
  delete: async () => {},
});
