import type { Cloud } from "../../cloud/cloud.ts";
import { CloudError, ConflictError } from "../../cloud/errors.ts";
import { release, takeOver } from "../../cloud/recovery/takeover.ts";
import type { RestClient } from "../../cloud/rest/client.ts";
import { without } from "../../kit/members.ts";
import { lowerCase } from "../../kit/text-fields.ts";
import { resource } from "../../schema/definition.ts";
import { block, bool, string } from "../../schema/field.ts";
import type { State } from "../../schema/inferred.ts";
import type { CreateOp, DeleteOp, UpdateOp } from "../../schema/operations.ts";
import { NOT_READ } from "../../schema/values.ts";
import { canonicalAcl, cleanAcl } from "./acl.ts";
import { at, containers, entriesOf, head, namesIn, type SwiftHeaders, write } from "./api.ts";
import { removeIfEmpty, removeWithContents } from "./container-removal.ts";
import { metadataChanges, metadataField, planMetadata, readMetadata } from "./metadata.ts";
import { containerName, headerText, pathInHeader, pathOfHeader } from "./text.ts";

const fields = {
  name: containerName("Its name.").replacesOnRequest(),
  container_read: headerText("Who may read its objects, such as `.r:*,.rlistings` for everybody.")
    .canonical(canonicalAcl)
    .whenEmpty({ stored: "null" }),
  container_write: headerText("Who may write objects, such as `<project id>:<user id>`.")
    .canonical(canonicalAcl)
    .whenEmpty({ stored: "null" }),
  container_sync_to: headerText("The container to which its objects are copied.").whenEmpty({ stored: "null" }),
  container_sync_key: headerText("The secret that it shares with that container.").notReadBack(),
  content_type: headerText("The type that is sent when it is made. Swift does not keep it.").notReadBack(),
  versioning: bool("Keeps the old versions of its objects.").default(false).conflicts("versioning_legacy"),
  versioning_legacy: block("Keeps old versions in another container.", {
    type: string("With `versions` a delete restores the previous version, and with `history` it archives the last one.")
      .canonical(lowerCase)
      .oneOfAnyCase("versions", "history")
      .required(),
    location: string("The name of the container for old versions.").required(),
  })
    .set()
    .items({ max: 1 })
    .deprecated("use versioning"),
  metadata: metadataField("Its metadata."),
  force_destroy: bool("Lets a destroy delete all its objects and their versions.").default(false).providerOnly(),
  storage_policy: headerText("Its storage policy.").canonical(lowerCase).auto().forceNew(),
  storage_class: headerText("Its storage class, on Ceph.").auto().forceNew(),
};
type Container = typeof fields;

/** An empty header removes a list. */
function accessHeaders(want: State<Container>, unset?: ""): SwiftHeaders {
  const header = (acl: string | undefined): string | undefined => (acl ? cleanAcl(acl) : unset);
  return { "x-container-read": header(want.container_read), "x-container-write": header(want.container_write) };
}

function copyingHeaders(want: State<Container>): SwiftHeaders {
  const [legacy] = want.versioning_legacy;
  return {
    "x-container-sync-to": want.container_sync_to,
    "x-container-sync-key": want.container_sync_key,
    ...(legacy && { [`x-${lowerCase(legacy.type)}-location`]: pathInHeader(legacy.location) }),
  };
}

/** Swift's create is also its update. A container that is there is taken only if no object can be lost or exposed. */
async function checkExisting({ cloud, want, warn }: CreateOp<Container>, had: SwiftHeaders): Promise<void> {
  const exists = `The container ${JSON.stringify(want.name)} exists already`;
  const sent = Object.entries({ ...accessHeaders(want), ...copyingHeaders(want) });
  const differs = sent.some(([name, value]) => value && canonicalAcl(value) !== canonicalAcl(had[name] ?? ""));
  if ((want.force_destroy || differs) && (await entriesOf(cloud, want.name, 1)).length > 0) {
    const risk = differs
      ? "this would change who gets them or where they are copied"
      : "force_destroy would delete them";
    throw new ConflictError(`${exists} and holds objects, and ${risk}. Import it, or choose another name.`);
  }
  warn(`${exists}, and is managed from here now.`);
}

/** A request is not repeated once the container is there, since it would change somebody else's. */
async function createContainer(cloud: Cloud, id: string, headers: SwiftHeaders): Promise<void> {
  const look = (through: RestClient): Promise<SwiftHeaders | undefined> => head(through, at(id));
  let sent = false;
  await cloud.createBy({
    collection: containers,
    body: headers,
    rows: async (through) => [(await look(through)) ?? []].flat().map((row) => ({ ...row, id })),
    async send(body) {
      if (sent && (await look(cloud))) {
        throw new CloudError(`The container ${JSON.stringify(id)} exists already: somebody else has just made it.`);
      }
      sent = true;
      await write(cloud, "PUT", at(id), body as SwiftHeaders, { repeatable: false });
      return { id };
    },
  });
}

async function create(op: CreateOp<Container>): Promise<string> {
  const { cloud, want } = op;
  const had = await head(cloud, at(want.name));
  if (had) await checkExisting(op, had);
  const headers = {
    ...accessHeaders(want),
    ...copyingHeaders(want),
    ...metadataChanges("container", {}, want.metadata),
    "content-type": want.content_type,
    "x-versions-enabled": want.versioning ? "true" : undefined,
    "x-storage-policy": want.storage_policy,
    "x-object-storage-class": want.storage_class,
  };
  await (had ? write(cloud, "PUT", at(want.name), headers) : createContainer(cloud, want.name, headers));
  return want.name;
}

const scopeOf = (name: string): string => `the container ${name}`;

/** The names of the headers that a configuration sets. */
function settingsOf(want: State<Container>): string[] {
  const headers = Object.entries({
    ...accessHeaders(want),
    ...copyingHeaders(want),
    ...metadataChanges("container", {}, want.metadata),
  });
  return headers.flatMap(([name, value]) => (value ? name : []));
}

/** A container that this run has taken over stays, but loses the settings that only its old resource had. */
function remove(op: DeleteOp<Container>): Promise<void> {
  const { cloud, id, prior } = op;
  return release(op, scopeOf(id), async (taken) => {
    if (taken.size === 0) return (prior.force_destroy ? removeWithContents : removeIfEmpty)(cloud, id);
    const dropped = without(settingsOf(prior), [...taken]).map((name) => [name, ""]);
    if (dropped.length > 0) await write(cloud, "POST", at(id), Object.fromEntries(dropped));
  });
}

async function update({ cloud, id, want, prior, changed }: UpdateOp<Container>): Promise<void> {
  const ends = (name: "container_sync_to" | "container_sync_key"): boolean => changed(name) && !want[name];
  // Swift refuses to turn on one kind of versioning until the settings that conflict with it are off.
  const endings = {
    ...(ends("container_sync_to") && { "x-container-sync-to": "" }),
    ...(ends("container_sync_key") && { "x-container-sync-key": "" }),
    ...(changed("versioning") && !want.versioning && { "x-versions-enabled": "false" }),
    ...(changed("versioning_legacy") && want.versioning_legacy.length === 0 && { "x-remove-versions-location": "x" }),
  };
  const rest = {
    ...(changed("container_read", "container_write") && accessHeaders(want, "")),
    ...(changed("container_sync_to", "container_sync_key", "versioning_legacy") && copyingHeaders(want)),
    ...(changed("versioning") && want.versioning && { "x-versions-enabled": "true" }),
    ...metadataChanges("container", prior.metadata, want.metadata),
  };
  for (const headers of [endings, rest]) {
    if (Object.values(headers).some((value) => value !== undefined)) await write(cloud, "POST", at(id), headers);
  }
}

export const container = resource("openstack_objectstorage_container_v1", {
  doc: "A container of objects. One that exists already is taken over with a warning, unless it holds objects that would be put at risk.",
  fields,
  identity: { format: "<name>" },
  keys: { by: [["name"]] },
  async *list({ cloud }) {
    for await (const name of namesIn(cloud, at())) yield { id: name, values: { name } };
  },
  isNamedInProject: true,
  // Without `force_destroy`, only an empty container can be deleted.
  erases: async (_cloud, { id, force_destroy }, after) =>
    force_destroy && !after ? [{ what: "the objects in the container", id: String(id), sizeGb: undefined }] : [],
  upgrades: [(stored) => ({ ...stored, versioning: false, versioning_legacy: stored.versioning ?? [] })],
  plan: (draft) => planMetadata("container", draft),
  create: (op) => takeOver(op, scopeOf(op.want.name), [op.want.name, ...settingsOf(op.want)], () => create(op)),
  async read({ cloud, id, known, importing }) {
    const headers = await head(cloud, at(id));
    if (!headers) return undefined;
    const location = (type: string): string | undefined =>
      pathOfHeader(headers[`x-${type}-location`], known.versioning_legacy[0]?.location);
    const legacy = ["versions", "history"].map((type) => ({ type, location: location(type) }));
    return {
      name: id,
      container_read: headers["x-container-read"],
      container_write: headers["x-container-write"],
      // Upstream never reads it, so a sync that was set up by hand must not end with the switch.
      container_sync_to: known.container_sync_to || importing ? headers["x-container-sync-to"] : NOT_READ,
      container_sync_key: NOT_READ,
      content_type: NOT_READ,
      versioning: headers["x-versions-enabled"]?.toLowerCase() === "true",
      versioning_legacy: legacy.filter((each) => each.location),
      metadata: readMetadata("container", headers, known.metadata, importing),
      force_destroy: NOT_READ,
      // Neither can change, and an alias must not replace the container.
      storage_policy: known.storage_policy ?? headers["x-storage-policy"],
      storage_class: known.storage_class ?? headers["x-storage-class"] ?? NOT_READ,
    };
  },
  update,
  delete: remove,
});
