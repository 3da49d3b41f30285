import { type Body, highestMicroversion, microversionFor } from "../../../cloud/rest/collection.ts";
import { restResource } from "../../../kit/rest-resource.ts";
import { namesOf } from "../../../schema/inferred.ts";
import type { CreateOp } from "../../../schema/operations.ts";
import { isBlank, UNKNOWN } from "../../../schema/values.ts";
import { servers } from "../api.ts";
import { explainPortInUse, onceNetworkHasSubnet } from "../server-interfaces.ts";
import { configDrive } from "./config-drive.ts";
import { deviceMicroversion } from "./disks/block-device.ts";
import { disks } from "./disks/index.ts";
import { serverFields } from "./fields.ts";
import { flavor, unconfirmedResize } from "./flavor.ts";
import { adminPassword, userData } from "./guest.ts";
import { hostname, hostnameMicroversion } from "./hostname.ts";
import { image } from "./image.ts";
import { metadata, tags } from "./labels.ts";
import { detachPorts, networking, securityGroups } from "./nics/index.ts";
import { placement } from "./placement.ts";
import { isDormant, power, SHELVED, setPower, startIfIn } from "./power.ts";
import { serverPrerequisites } from "./prerequisites.ts";
import { deleteDuplicate, deleteServer, isDeleted, stopIfRunning } from "./removal.ts";
import { hintsBody, schedulerHints } from "./scheduler-hints.ts";
import { times } from "./times.ts";
import { serverErasures, serverUsage } from "./usage.ts";

const assembled = restResource("openstack_compute_instance_v2", servers, {
  doc: "A virtual machine.",
  usage: serverUsage,
  erases: serverErasures,
  fields: serverFields,
  prerequisites: serverPrerequisites,
  ready: ["ACTIVE"],
  timeouts: { create: "30m", update: "30m", delete: "30m" },
})
  .with(metadata)
  .with(tags)
  .with(networking)
  .with(securityGroups)
  .with(disks)
  .with(flavor) // before the image, which may need the larger flavor
  .with(image)
  .with(adminPassword)
  .with(hostname)
  .with(userData)
  .with(configDrive)
  .with(placement)
  .with(schedulerHints)
  .with(power)
  .with(times);
type Fields = typeof assembled.fields;

async function boot(op: CreateOp<Fields>): Promise<string> {
  const { cloud, want } = op;
  const server = await assembled.createBody(op);
  const microversion = highestMicroversion([
    microversionFor(servers, server),
    typeof server.networks === "string" ? "2.37" : undefined,
    hostnameMicroversion(want.hostname),
    ...want.block_device.map(deviceMicroversion),
  ]);
  // From 2.37 on, the request must say "auto" to let Nova choose the network.
  if (microversion !== servers.microversion) server.networks ??= "auto";
  const hints = hintsBody(want.scheduler_hints);
  const options = {
    microversion,
    wrap: (sent: Body): Body => ({ server: sent, "os:scheduler_hints": isBlank(hints) ? undefined : hints }),
    discard: (id: string): Promise<void> => deleteDuplicate(cloud, id, want.block_device),
  };
  const given = want.network.flatMap(({ port }) => port ?? []);
  const created = onceNetworkHasSubnet(cloud, () => cloud.create(servers, server, options));
  return (await created.catch((error: unknown) => explainPortInUse(cloud, error, given))).id;
}

export const instance = assembled
  .override((base) => ({
    plan(draft) {
      base.plan(draft);
      if (draft.prior && draft.changed(...namesOf(assembled.fields))) draft.set("updated", UNKNOWN);
    },
    create: boot,
    async finish(op) {
      await base.finish(op);
      if (isDormant(op.want.power_state)) await setPower(op.cloud, op.id, op.want.power_state);
    },
    async read(op) {
      const server = await op.cloud.get(servers, op.id);
      return server && !isDeleted(server) ? base.read(op) : undefined;
    },
    async update(op) {
      const { cloud, id, want } = op;
      if (op.changed("network")) await startIfIn(cloud, id, [...SHELVED, "SUSPENDED"]);
      const restore = async (): Promise<void> => {
        if (op.changed("power_state") || isDormant(want.power_state)) await setPower(cloud, id, want.power_state);
      };
      await base.update(op).catch(async (error: unknown) => {
        // A server that was started only for the change must not be left running.
        if (!op.changed("power_state")) await restore().catch(() => undefined);
        throw error;
      });
      await restore();
    },
    async delete(op) {
      const { cloud, id, prior } = op;
      if (prior.stop_before_destroy) await stopIfRunning(op, id);
      if (prior.vendor_options[0]?.detach_ports_before_destroy) await detachPorts(op);
      await deleteServer(cloud, id, prior.force_delete);
    },
  }))
  .findBy([["name"]], { pending: unconfirmedResize });
