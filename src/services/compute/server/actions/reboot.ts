import type { Cloud } from "../../../../cloud/cloud.ts";
import { CloudError, unlessHidden } from "../../../../cloud/errors.ts";
import { atMostOnce } from "../../../../cloud/recovery/at-most-once.ts";
import { untilCarriedOut } from "../../../../cloud/rest/background.ts";
import { failureOf } from "../../../../cloud/rest/status.ts";
import { lowerCase } from "../../../../kit/text-fields.ts";
import { action } from "../../../../schema/definition.ts";
import { ref, string } from "../../../../schema/field.ts";
import type { ActionOp } from "../../../../schema/operations.ts";
import { isServerBusy, type Server, servers } from "../../api.ts";
import { isBusy } from "../activity.ts";
import { describeFailure, eventsOf, type ServerEvent, traceOf } from "../events.ts";

const fields = {
  instance_id: ref(servers, "The server.").required(),
  type: string("A soft reboot asks the guest to shut down first. A hard one also starts a stopped or failed server.")
    .canonical(lowerCase)
    .oneOfAnyCase("soft", "hard")
    .default("soft"),
};

/** Gives the id of the request that Nova accepted. */
async function start({ cloud, want, warn }: ActionOp<typeof fields>): Promise<string | undefined> {
  const body = { reboot: { type: want.type.toUpperCase() } };
  let requestId: string | undefined;
  const send = async (): Promise<void> => {
    ({ requestId } = await cloud.call(servers, [want.instance_id, "action"], { method: "POST", body }));
  };
  await atMostOnce(cloud, {
    send,
    trace: await traceOf(cloud, want.instance_id, "reboot"),
    passing: isServerBusy,
    warn,
  });
  return requestId;
}

/** A server keeps the status ERROR during a reboot out of it, so that counts only at the end. */
function endOfTask(cloud: Cloud, id: string): Promise<Server> {
  return cloud.watch(servers, id, `the server ${id} to finish its reboot`, (server) => {
    if (!server) throw new CloudError(`The server ${id} disappeared during its reboot.`);
    if (isBusy(server)) return undefined;
    const failure = failureOf(servers, server);
    if (failure) throw new CloudError(failure);
    return server;
  });
}

async function reboot(op: ActionOp<typeof fields>): Promise<void> {
  const { cloud, want, progress, warn } = op;
  const id = want.instance_id;
  let requestId: string | undefined;
  let event: ServerEvent | undefined;
  await untilCarriedOut(cloud, {
    async send() {
      requestId = await start(op);
      progress(`Started a ${want.type.toLowerCase()} reboot of the server ${id}.`);
    },
    // The server looks the same after a reboot that Nova gave up. Only the request's own event tells.
    async wait() {
      await endOfTask(cloud, id);
      event = (await unlessHidden(eventsOf(cloud, id)))?.find(({ request_id }) => request_id === requestId);
      return !event?.message;
    },
    failure: async () =>
      `The reboot was accepted twice, and given up each time. ${event && describeFailure(id, event)}`,
  });
  if (!event) warn(`Nova accepted the reboot of ${id} and is done with it, but shows no event to confirm its success.`);
  progress(`The reboot of the server ${id} has ended.`);
}

export const rebootAction = action("openstack_compute_instance_reboot_v2", {
  doc:
    "Reboots a server, and waits until Nova is done. The guest may still be starting then.\n\n" +
    "If the reply is lost and Nova shows a new reboot by the same user, the action fails and does not repeat it.",
  fields,
  timeout: "10m",
  async invoke(op) {
    await op.cloud.require(servers, op.want.instance_id);
    await op.cloud.lock(servers, op.want.instance_id, () => reboot(op));
  },
});
