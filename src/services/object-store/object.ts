import type { Cloud } from "../../cloud/cloud.ts";
import { ConflictError, unlessGone } from "../../cloud/errors.ts";
import { exactlyOnce } from "../../cloud/recovery/exactly-once.ts";
import { releaseWhole, takeOverWhole } from "../../cloud/recovery/takeover.ts";
import type { RestClient } from "../../cloud/rest/client.ts";
import { erasesItself } from "../../kit/erasures.ts";
import { timeText } from "../../kit/timestamps.ts";
import { resource } from "../../schema/definition.ts";
import type { State } from "../../schema/inferred.ts";
import type { CreateOp, DeleteOp, UpdateOp } from "../../schema/operations.ts";
import { NOT_READ, UNKNOWN } from "../../schema/values.ts";
import { at, containers, head, namesIn, type Place, type SwiftHeaders, storedObjects, write } from "./api.ts";
import { droppedKeys, metadataChanges, metadataIn, planMetadata, readMetadata } from "./metadata.ts";
import { type Data, dataOf, etagOf, splitPath } from "./object-data.ts";
import { DATA, fields, type ObjectFields, ORIGINS } from "./object-fields.ts";
import { keepsVersions, withSegments } from "./segment-upkeep.ts";
import { type Home, isSegment, NOTE_KEY } from "./segments.ts";
import { pathOfHeader } from "./text.ts";

type Want = State<ObjectFields>;

const placeOf = (known: Partial<Home>): Place => at(known.container_name ?? "", known.name ?? "");

const scopeOf = ({ container_name, name }: Home): string => `the object ${container_name}/${name}`;

/** Tells one version of an object from the next. */
const stampOf = (object: SwiftHeaders | undefined): string | undefined =>
  object && `${object["x-timestamp"]} ${object["last-modified"]} ${object.etag}`;

interface Upload {
  send(): Promise<void>;
  tookEffect(through?: RestClient): Promise<boolean>;
}

/** It is not repeated blindly: where a container keeps versions, that would leave one too many. */
function upload(cloud: Cloud, place: Place, data: Data, headers: SwiftHeaders, before?: SwiftHeaders): Upload {
  const options = { query: data.segmented && { "multipart-manifest": "put" }, upload: data.upload, repeatable: false };
  return {
    send: () => write(cloud, "PUT", place, { ...headers, ...data.headers }, options),
    async tookEffect(through = cloud) {
      const now = await head(through, place);
      return now !== undefined && stampOf(now) !== stampOf(before) && data.isIn(now);
    },
  };
}

/** What the configuration says, over what an earlier version had. */
function settingsOf(want: Want, had: SwiftHeaders = {}): SwiftHeaders {
  const deleteAt = want.delete_at && String(Math.floor(Date.parse(want.delete_at) / 1000));
  const settings = {
    "content-type": want.content_type ?? (want.detect_content_type ? undefined : had["content-type"]),
    "x-detect-content-type": want.detect_content_type && !want.content_type ? "true" : undefined,
    "content-disposition": want.content_disposition ?? had["content-disposition"],
    "content-encoding": want.content_encoding ?? had["content-encoding"],
    "x-delete-after": want.delete_after?.toString(),
    "x-delete-at": want.delete_after ? undefined : (deleteAt ?? had["x-delete-at"]),
  };
  return Object.fromEntries(Object.entries(settings).filter(([, value]) => value));
}

/** Swift's create is also its update. An object that is there is replaced only if its data is not lost. */
async function create(op: CreateOp<ObjectFields>): Promise<string> {
  const { cloud, want, warn } = op;
  const id = `${want.container_name}/${want.name}`;
  const place = placeOf(want);
  const data = await dataOf(cloud, want);
  const before = await head(cloud.forProbes(), place);
  if (before) {
    const exists = `The object ${JSON.stringify(id)} exists already`;
    if (!data.isIn(before) && !keepsVersions((await head(cloud, at(want.container_name))) ?? {})) {
      throw new ConflictError(`${exists}, with other data. To replace that, import the object or delete it.`);
    }
    warn(`${exists}, and is managed from here now.`);
  }
  // In a copy, Swift would apply the condition to the source object.
  const unlessRivalled = before || want.copy_from ? {} : { "if-none-match": "*" };
  const metadata = metadataChanges("object", {}, want.metadata);
  const { send, tookEffect } = upload(
    cloud,
    place,
    data,
    { ...settingsOf(want), ...metadata, ...unlessRivalled },
    before,
  );
  await withSegments(op, want, before, data.segmented, () =>
    cloud.createBy({
      collection: storedObjects,
      body: { id },
      isAbsent: true,
      // One that was there has been taken over above.
      ownsParent: before !== undefined || cloud.made(containers, want.container_name),
      send: () => send().then(() => ({ id })),
      rows: async (through) => ((await tookEffect(through)) ? [{ id }] : []),
    }),
  );
  cloud.expect(want.name);
  return id;
}

/** Every write replaces all headers, so those that others set are sent again. */
function keptHeaders({ prior, want }: UpdateOp<ObjectFields>, had: SwiftHeaders): SwiftHeaders {
  const pairs = metadataIn("object", had);
  for (const key of droppedKeys("object", prior.metadata, want.metadata)) pairs.delete(key);
  const standard = ["cache-control", "content-language", "expires", "x-robots-tag"].map((name) => [name, had[name]]);
  const metadata = metadataChanges("object", {}, { ...Object.fromEntries(pairs), ...want.metadata });
  return { ...Object.fromEntries(standard), ...metadata };
}

async function update(op: UpdateOp<ObjectFields>): Promise<void> {
  const { cloud, want, changed } = op;
  const place = placeOf(want);
  const before = await head(cloud, place);
  const had = { ...before, ...(changed("delete_after") && { "x-delete-at": undefined }) };
  const kept = keptHeaders(op, had);
  // With nothing to send the data stays, unless `content` was emptied.
  if (changed(...DATA) && (ORIGINS.some((name) => want[name]) || changed("content"))) {
    const settings = settingsOf(want, want.copy_from ? {} : had);
    const data = await dataOf(cloud, want);
    const { [`x-object-meta-${NOTE_KEY}`]: _, ...others } = kept;
    const put = upload(cloud, place, data, { ...others, ...settings }, before);
    return withSegments(op, want, before, data.segmented, () => exactlyOnce(cloud, put));
  }
  const timer = changed("delete_after") ? want.delete_after : undefined;
  const settings = settingsOf({ ...want, delete_after: timer, detect_content_type: false }, had);
  const ends = before?.["x-delete-at"] && !settings["x-delete-at"] && !settings["x-delete-after"];
  // Ceph keeps an expiry that a request merely leaves out.
  const headers = { ...kept, ...settings, ...(ends && { "x-remove-delete-at": "x" }) };
  await withSegments(op, want, before, undefined, () =>
    write(cloud, "POST", place, { ...headers, "x-object-manifest": before?.["x-object-manifest"] }),
  );
}

/** Where a delete restores the previous version, a repeated one would take that too. */
async function remove(op: DeleteOp<ObjectFields>): Promise<void> {
  const { cloud, prior } = op;
  const place = placeOf(prior);
  const before = await head(cloud, place);
  // An expired object shows as gone, but its container holds it until it is deleted.
  await withSegments(op, prior, before, undefined, () =>
    exactlyOnce(cloud, {
      send: () => unlessGone(write(cloud, "DELETE", place, {}, { repeatable: !before })),
      tookEffect: async () => stampOf(await head(cloud, place)) !== stampOf(before),
    }),
  );
}

export const object = resource("openstack_objectstorage_object_v1", {
  doc:
    "An object in a container. One that exists already with other data is refused, unless its container keeps versions.\n\n" +
    "Data above 5 GiB, or above the bytes in `STACKWRIGHT_SWIFT_MAX_BYTES`, goes up in at most 1,000 segments. They lie in the same container, below `.stackwright-segments/`. " +
    "They expire and are deleted with the object, except where the container keeps versions: an old version still needs them.",
  fields,
  isNamedInProject: true,
  erases: erasesItself("the Swift object"),
  identity: {
    format: "<container>/<name>",
    parse(text) {
      const parts = splitPath(text);
      return parts && { id: parts.join("/"), known: { container_name: parts[0], name: parts[1] } };
    },
  },
  keys: { by: [["container_name", "name"]], parent: "container_name" },
  async *list({ cloud, parent }) {
    for await (const container_name of parent === undefined ? namesIn(cloud, at()) : [parent]) {
      for await (const name of namesIn(cloud, at(container_name))) {
        if (!isSegment(name)) yield { id: `${container_name}/${name}`, values: { container_name, name } };
      }
    }
  },
  plan(draft) {
    planMetadata("object", draft);
    if (!draft.config.delete_after) return;
    if (draft.changed("delete_after", ...DATA)) draft.set("delete_at", UNKNOWN);
    else draft.keep("delete_at");
  },
  create: (op) => takeOverWhole(op, scopeOf(op.want), () => create(op)),
  async read({ cloud, known, importing }) {
    const headers = await head(cloud, placeOf(known));
    if (!headers) return undefined;
    return {
      container_name: known.container_name,
      name: known.name,
      // After an import the content is not assumed to match, so the first apply uploads it.
      content: known.content,
      source: known.source,
      copy_from: known.copy_from,
      object_manifest: pathOfHeader(headers["x-object-manifest"], known.object_manifest),
      etag: etagOf(headers),
      content_type: headers["content-type"],
      content_disposition: headers["content-disposition"],
      content_encoding: headers["content-encoding"],
      detect_content_type: NOT_READ,
      delete_after: NOT_READ,
      delete_at: timeText(Number(headers["x-delete-at"]) * 1000),
      metadata: readMetadata("object", headers, known.metadata, importing),
      content_length: Number(headers["content-length"] ?? 0),
      last_modified: timeText(Date.parse(headers["last-modified"] ?? "")),
      date: known.date ?? timeText(Date.parse(headers.date ?? "")),
      trans_id: known.trans_id ?? headers["x-trans-id"],
    };
  },
  update,
  delete: (op) => releaseWhole(op, scopeOf(op.prior), () => remove(op)),
});
