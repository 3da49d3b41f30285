import * as v from "valibot";
import type { Cloud } from "../../cloud/cloud.ts";
import { type ApiError, CloudError } from "../../cloud/errors.ts";
import type { Created } from "../../cloud/recovery/create-recovery.ts";
import { ownerOf, under } from "../../cloud/rest/collection.ts";
import { HANDOVER_MS } from "../../cloud/rest/deadline.ts";
import { failureOf } from "../../cloud/rest/status.ts";
import { apiVersion } from "../../kit/features.ts";
import { listedOnce } from "../../kit/rest-listing.ts";
import { splitId } from "../../kit/two-part-id.ts";
import { resource } from "../../schema/definition.ts";
import { block, bool, ref, string } from "../../schema/field.ts";
import type { State } from "../../schema/inferred.ts";
import { privateEntry } from "../../schema/private-state.ts";
import { NOT_READ } from "../../schema/values.ts";
import { type Volume, volumes } from "../volume/api.ts";
import { detach, isBusy, serversOf } from "../volume/attachments.ts";
import { servers, volumeAttachments } from "./api.ts";
import { atNewest } from "./key-pair-api.ts";
import { whereToLook } from "./server/events.ts";

const MULTIATTACH = "2.60";

/** The configuration named a device. The state then keeps that name, whichever one Nova reports. */
const deviceNamed = privateEntry("device_named", v.literal(true));

const fields = {
  instance_id: ref(servers, "The server.").required().forceNew(),
  volume_id: ref(volumes, "The volume.").required().forceNew(),
  device: string(
    "The device to ask for, such as `/dev/vdc`. Most hypervisors pick their own, which the volume's `attachment` shows.",
  ).auto(),
  multiattach: bool("Allows a volume that several servers can share.")
    .needs(apiVersion("compute", "2.60"))
    .notReadBack()
    .forceNewUpstream(),
  tag: string("A tag for the device in the server's metadata.")
    .needs(apiVersion("compute", "2.49"))
    .notReadBack()
    .partlyRead()
    .forceNew(),
  vendor_options: block("Adjustments for particular clouds.", {
    ignore_volume_confirmation: bool("Does not ask Cinder whether the volume is attached.").default(false),
  })
    .set()
    .items({ max: 1 })
    .notReadBack()
    .forceNewUpstream(),
};

const ID_FORMAT = "<server id>/<volume id>";

const isTaken = ({ status, detail }: ApiError): boolean =>
  status === 400 && /already attached to instances/.test(detail);

class GivenUpError extends CloudError {}

type Attached = Promise<{ device?: string | null }>;

/** How each create's wait ended, by the operation's cloud. */
const waits = new WeakMap<Cloud, Attached>();

/** Nova can drop an attachment and leave its volume reserved, so it is asked after this many polls of Cinder. */
const POLLS_PER_CHECK = 8;

/** The volume once Cinder has stopped working on it, or after some polls. */
async function attachingVolume(cloud: Cloud, id: string, goal: string): Promise<Volume> {
  let polls = 0;
  return cloud.watch(volumes, id, goal, (volume) => {
    if (!volume) throw new CloudError(`The volume ${id} disappeared while it was being attached.`);
    return /^(reserved|attaching)$/.test(volume.status) && ++polls < POLLS_PER_CHECK ? undefined : volume;
  });
}

/** Nova shows an attachment from the start and drops it if it fails; only Cinder tells when it is complete. */
function waitUntilAttached(cloud: Cloud, want: State<typeof fields>): Attached {
  const { instance_id, volume_id, vendor_options } = want;
  const goal = `the volume ${volume_id} to be attached to the server ${instance_id}`;
  return cloud.deadline.until(goal, async () => {
    const asksCinder = !vendor_options[0]?.ignore_volume_confirmation;
    const volume = asksCinder ? await attachingVolume(cloud, volume_id, goal) : undefined;
    const attachment = await cloud.fetch(under(volumeAttachments, instance_id), volume_id);
    if (!attachment)
      throw new GivenUpError(`Nova gave up attaching the volume. ${await whereToLook(cloud, instance_id)}`);
    if (!volume) return attachment;
    const failure = failureOf(volumes, volume);
    if (failure) throw new CloudError(failure);
    return volume.status === "in-use" && serversOf(volume).includes(instance_id) ? attachment : undefined;
  });
}

export const volumeAttach = resource("openstack_compute_volume_attach_v2", {
  doc: "Attaches a volume to a server.",
  fields,
  timeouts: { create: "10m", delete: "10m" },
  identity: { format: ID_FORMAT, of: (id, want) => `${want.instance_id}/${id}` },
  keys: { by: [["instance_id", "volume_id"]] },
  async *list(op) {
    for (const server of await listedOnce(op, servers)) {
      for (const { id } of server["os-extended-volumes:volumes_attached"]) {
        yield {
          id: `${server.id}/${id}`,
          values: { instance_id: server.id, volume_id: id },
          projectId: ownerOf(servers, server),
        };
      }
    }
  },
  plan(draft) {
    const { prior, config } = draft;
    if (!prior || typeof config.device !== "string" || !draft.changed("device")) return;
    if (draft.changed("instance_id", "volume_id", "tag")) return;
    draft.keep("device");
    draft.warn("device", `stays ${prior.device}: it counts only when the volume is being attached`);
  },
  create({ cloud, want, privateState }) {
    const { instance_id, volume_id, device, tag, multiattach } = want;
    if (device) deviceNamed.set(privateState, true);
    const options = { microversion: multiattach ? MULTIATTACH : undefined };
    const body = { volumeId: volume_id, device, tag };
    const send = (): Promise<Created> =>
      cloud.deadline.retry(isBusy, () => cloud.create(under(volumeAttachments, instance_id), body, options));
    const attach = (): Promise<string> =>
      cloud.lock(servers, instance_id, async () => {
        const { id } = await send();
        // The lock must span the wait. A failure in it is for `finish` to report, once the id is saved.
        const wait = waitUntilAttached(cloud, want).catch(async (error: unknown) => {
          if (!(error instanceof GivenUpError)) throw error;
          await send();
          return waitUntilAttached(cloud, want);
        });
        waits.set(cloud, wait);
        await Promise.allSettled([wait]);
        return `${instance_id}/${id}`;
      });
    return cloud.deadline.retry(isTaken, attach, HANDOVER_MS);
  },
  async finish({ cloud, want, warn }) {
    const device = (await waits.get(cloud))?.device;
    if (want.device && device && device !== want.device) {
      warn(
        `The volume ${want.volume_id} is attached as ${device}, not ${want.device}. Its "attachment" has the real device.`,
      );
    }
  },
  async read({ cloud, id, privateState, importing }) {
    const [serverId, volumeId] = splitId(id, ID_FORMAT);
    const attachment = await atNewest(under(volumeAttachments, serverId), importing ? ["2.70"] : [], (attachments) =>
      cloud.get(attachments, volumeId),
    );
    if (!attachment) return undefined;
    return {
      instance_id: attachment.serverId,
      volume_id: attachment.volumeId,
      device: deviceNamed.get(privateState) ? NOT_READ : attachment.device,
      multiattach: NOT_READ,
      // Nova shows it only from 2.70 on, and it never changes, so only an import asks.
      tag: attachment.tag === undefined ? NOT_READ : attachment.tag,
      vendor_options: NOT_READ,
    };
  },
  delete({ cloud, id }) {
    const [serverId, volumeId] = splitId(id, ID_FORMAT);
    return detach(cloud, serverId, volumeId);
  },
});
