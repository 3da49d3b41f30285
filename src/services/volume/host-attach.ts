import * as v from "valibot";
import type { Cloud } from "../../cloud/cloud.ts";
import { CloudError, ConflictError } from "../../cloud/errors.ts";
import { exactlyOnce } from "../../cloud/recovery/exactly-once.ts";
import type { RestClient } from "../../cloud/rest/client.ts";
import { type Body, ownerOf, parseReply } from "../../cloud/rest/collection.ts";
import { anyObject, maybeText } from "../../cloud/rest/shapes.ts";
import { createLink } from "../../kit/links.ts";
import { asText, plainBody, plainValues } from "../../kit/plain.ts";
import { listedOnce } from "../../kit/rest-listing.ts";
import { splitId } from "../../kit/two-part-id.ts";
import { resource } from "../../schema/definition.ts";
import { bool, ref, string } from "../../schema/field.ts";
import type { Seen, State } from "../../schema/inferred.ts";
import { restingVolume } from "./actions.ts";
import { volumes } from "./api.ts";

/** Cinder demands a device, and records this where it knows none. */
const NO_DEVICE = "na";
/** How long the search for a new attachment's id may continue after an interrupt. */
const ID_LOOK_MS = 30_000;

const connectorFields = {
  host_name: string("The host.").api("host").required().forceNew(),
  initiator: string("The host's iSCSI initiator name.").forceNew(),
  ip_address: string("The host's address.").api("ip").forceNew(),
  multipath: bool("Whether the host connects by several paths.").forceNew(),
  os_type: string("The host's operating system, such as `linux2`.").forceNew(),
  platform: string("The host's architecture, such as `x86_64`.").forceNew(),
  wwpn: string("The host's Fibre Channel port names.").list().api("wwpns").forceNew(),
};

const fields = {
  volume_id: ref(volumes, "The volume.").required().forceNew(),
  device: string("The device that Cinder records, such as `/dev/sdb`.").forceNew(),
  attach_mode: string("Read-only, or by default read-write.").oneOf("ro", "rw").forceNew(),
  ...connectorFields,
  wwnn: string("The host's Fibre Channel node name.").forceNew(),
  data: string(
    "What the host needs to connect, such as the target and its password. A value that is not text is in JSON.",
  )
    .map()
    .computed()
    .sensitive(),
  driver_volume_type: string("The protocol, such as `iscsi`.").computed(),
  mount_point_base: string("Where a file system back end is mounted.").computed(),
};

const connectionReply = v.object({
  connection_info: v.object({
    data: v.nullish(anyObject, {}),
    driver_volume_type: maybeText,
    mount_point_base: maybeText,
  }),
});

const ID_FORMAT = "<volume id>/<attachment id>";

/** Cinder stores a host's name in lower case and with other punctuation. */
const lettersOf = (host: string): string => host.toLowerCase().replace(/[^a-z0-9]/g, "");

/** The ids of a volume's attachments that may be to this host. Only an administrator is shown whose they are. */
async function attachmentIds(cloud: RestClient, volumeId: string, host?: string): Promise<string[]> {
  const volume = await cloud.fetch(volumes, volumeId);
  return (volume?.attachments ?? [])
    .filter(({ server_id }) => !server_id)
    .filter(({ host_name }) => !host || !host_name || lettersOf(host_name) === lettersOf(host))
    .flatMap(({ attachment_id }) => attachment_id ?? []);
}

async function act(cloud: Cloud, volumeId: string, body: Body, repeatable: boolean): Promise<unknown> {
  return (await cloud.call(volumes, [volumeId, "action"], { method: "POST", body, repeatable })).body;
}

function connector(want: State<typeof fields>): Body {
  return { connector: { ...plainBody(connectorFields, want), ...(want.wwnn && { wwnns: [want.wwnn] }) } };
}

/** Gives the new attachment's id, which the reply does not tell. */
async function attach(cloud: Cloud, want: State<typeof fields>): Promise<string> {
  const { volume_id, host_name, device = NO_DEVICE, attach_mode: mode } = want;
  const { attachments, multiattach } = await restingVolume(cloud, volume_id);
  // Cinder's own refusal can be a 500, which would be taken for a lost reply.
  if (attachments.length > 0 && !multiattach) {
    throw new ConflictError(`The volume ${volume_id} is already attached, and its type does not allow multiattach.`);
  }
  const before = attachments.map(({ attachment_id }) => attachment_id);
  const added = async (through: RestClient): Promise<string[]> =>
    (await attachmentIds(through, volume_id, host_name)).filter((id) => !before.includes(id));
  await createLink(cloud, {
    name: "attachment",
    service: "volume",
    id: `of ${volume_id} to ${host_name}`,
    ends: [volume_id],
    send: () => act(cloud, volume_id, { "os-attach": { host_name, mountpoint: device, mode } }, false),
    exists: async (through) => (await added(through)).length > 0,
  });
  const ids = await added(cloud.withTimeout(ID_LOOK_MS));
  // Cinder accepts a second request for one host, and does nothing.
  if (!ids[0]) throw new ConflictError(`The volume ${volume_id} is already attached to the host ${host_name}.`);
  if (ids.length === 1) return ids[0];
  throw new CloudError(`The volume ${volume_id} got several attachments at once. One is this one: ${ids.join(", ")}.`);
}

export const hostAttach = resource("openstack_blockstorage_volume_attach_v3", {
  doc: "Exports a volume to a host outside Nova and marks it as attached. Connecting to it is left to the host. For a server, use `openstack_compute_volume_attach_v2`.",
  fields,
  timeouts: { create: "10m", delete: "10m" },
  identity: { none: "Cinder tells the connection details only when it attaches the volume." },
  // Only an administrator is shown the host, and not as it was written.
  keys: { by: [] },
  async *list(op) {
    for (const volume of await listedOnce(op, volumes)) {
      for (const { attachment_id, server_id } of volume.attachments) {
        if (server_id || !attachment_id) continue;
        yield {
          id: `${volume.id}/${attachment_id}`,
          values: { volume_id: volume.id },
          projectId: ownerOf(volumes, volume),
        };
      }
    }
  },
  async create({ cloud, want }) {
    return `${want.volume_id}/${await cloud.lock(volumes, want.volume_id, () => attach(cloud, want))}`;
  },
  // The export comes second, so that a volume which cannot be attached is never opened to the host.
  async finish({ cloud, want, record }) {
    const reply = await act(cloud, want.volume_id, { "os-initialize_connection": connector(want) }, true);
    const { data, ...rest } = parseReply(connectionReply, reply, "a volume's connection").connection_info;
    const texts = Object.entries(data).flatMap(([key, value]) => (value === null ? [] : [[key, asText(value)]]));
    record({ ...rest, data: Object.fromEntries(texts) });
  },
  async read({ cloud, id }) {
    const [volumeId, attachmentId] = splitId(id, ID_FORMAT);
    const attached = (await attachmentIds(cloud, volumeId)).includes(attachmentId);
    return attached ? (plainValues(fields, {}) as Seen<typeof fields>) : undefined;
  },
  delete({ cloud, id, prior }) {
    const [volumeId, attachmentId] = splitId(id, ID_FORMAT);
    const isGone = async (): Promise<boolean> => !(await attachmentIds(cloud, volumeId)).includes(attachmentId);
    return cloud.lock(volumes, volumeId, async () => {
      if (await isGone()) return;
      await act(cloud, volumeId, { "os-terminate_connection": connector(prior) }, true);
      await exactlyOnce(cloud, {
        send: () => act(cloud, volumeId, { "os-detach": { attachment_id: attachmentId } }, false),
        tookEffect: isGone,
      });
    });
  },
});
