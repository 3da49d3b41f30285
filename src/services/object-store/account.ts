import type { Cloud } from "../../cloud/cloud.ts";
import { CloudError, unlessGone } from "../../cloud/errors.ts";
import { release, takeOver } from "../../cloud/recovery/takeover.ts";
import { wantedProject } from "../../kit/rest-listing.ts";
import { resource } from "../../schema/definition.ts";
import { type Field, int, string } from "../../schema/field.ts";
import { accountOf, head, type SwiftHeaders, write } from "./api.ts";
import {
  folded,
  isSigningKey,
  metadataChanges,
  metadataField,
  metadataIn,
  newPairs,
  pairHeaders,
  planMetadata,
  readMetadata,
  titled,
} from "./metadata.ts";

const figure = (doc: string): Field<number, "computed"> => int(doc).computed().follows("metadata");

const scopeOf = (projectId: string): string => `the account of ${projectId}`;

/** These differ from one request to the next; the timestamps do until the account has had a container. */
const PER_REQUEST = ["date", "x-trans-id", "x-openstack-request-id", "x-timestamp", "x-put-timestamp"];

async function post(cloud: Cloud, projectId: string, headers: SwiftHeaders): Promise<void> {
  if (Object.keys(headers).length > 0) await write(cloud, "POST", await accountOf(cloud, projectId), headers);
}

export const account = resource("openstack_objectstorage_account_v1", {
  doc: "The metadata of a project's object storage account. A destroy removes its keys, but for `Quota-Bytes`, and no data.",
  fields: {
    project_id: string("The account's project. It defaults to the login's.").auto().forceNew(),
    metadata: metadataField("Its metadata, such as `Temp-URL-Key` or, for an operator, `Quota-Bytes`."),
    headers: string("The headers that describe it, without the keys for temporary URLs.")
      .map()
      .computed()
      .follows("metadata"),
    bytes_used: figure("The size of its objects, in bytes."),
    quota_bytes: figure("The most bytes that it may hold, or 0 for no limit."),
    container_count: figure("How many containers it has."),
    object_count: figure("How many objects it has."),
  },
  identity: { format: "<project id>" },
  keys: { by: [["project_id"]], parent: "project_id" },
  // Every project has an account, so the list is that of the one project that is asked for.
  async *list(op) {
    const projectId = op.parent ?? (await wantedProject(op));
    if (!projectId || !(await head(op.cloud, await accountOf(op.cloud, projectId)))) return;
    yield { id: projectId, values: { project_id: projectId }, projectId };
  },
  plan: (draft) => planMetadata("account", draft),
  async create(op) {
    const { cloud, want, warn } = op;
    const id = want.project_id ?? (await cloud.connection.identity()).projectId;
    if (!id) throw new CloudError("The login has no project, so project_id must be set.");
    await takeOver(op, scopeOf(id), Object.keys(want.metadata).map(folded), async () => {
      const had = metadataIn("account", (await head(cloud, await accountOf(cloud, id))) ?? {});
      const present = Object.fromEntries(had);
      await post(cloud, id, pairHeaders("account", present, want.metadata));
      const replaced = newPairs(present, want.metadata).flatMap(([key]) => (had.has(key) ? titled(key) : []));
      if (replaced.length > 0) warn(`The account had other values under ${replaced.join(", ")}, which were replaced.`);
    });
    return id;
  },
  async read({ cloud, id, known, importing }) {
    const headers = await head(cloud, await accountOf(cloud, id));
    if (!headers) return undefined;
    const harmless = Object.entries(headers).filter(([name]) => name !== "connection" && !isSigningKey(name));
    return {
      project_id: id,
      metadata: readMetadata("account", headers, known.metadata, importing),
      headers: Object.fromEntries(
        harmless.map(([name, value]) => [
          titled(name),
          (PER_REQUEST.includes(name) && known.headers[titled(name)]) || value,
        ]),
      ),
      bytes_used: Number(headers["x-account-bytes-used"] ?? 0),
      // Newer Swifts also take a quota outside the metadata, and that one holds.
      quota_bytes: Number(headers["x-account-quota-bytes"] ?? headers["x-account-meta-quota-bytes"]) || 0,
      container_count: Number(headers["x-account-container-count"] ?? 0),
      object_count: Number(headers["x-account-object-count"] ?? 0),
    };
  },
  update: ({ cloud, id, prior, want }) => post(cloud, id, metadataChanges("account", prior.metadata, want.metadata)),
  delete: (op) =>
    release(op, scopeOf(op.id), (taken) => {
      const leaving = Object.entries(op.prior.metadata).filter(([key]) => !taken.has(folded(key)));
      return unlessGone(post(op.cloud, op.id, metadataChanges("account", Object.fromEntries(leaving), {})));
    }),
});
