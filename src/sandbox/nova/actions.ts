import { notModelled } from "../core/errors.ts";
import type { Answer } from "../core/router.ts";
import { bootableImage } from "./block-devices.ts";
import { type Call, from, type Routes, unwrap } from "./call.ts";
import * as check from "./checks.ts";
import { createImage } from "./create-image.ts";
import { bootsFromVolume } from "./disks.ts";
import { refusal } from "./errors.ts";
import { recordEvent } from "./events.ts";
import { findFlavor } from "./flavors.ts";
import { checkKeyName } from "./keypairs.ts";
import { begin, findServer, serverReadyTo } from "./lifecycle.ts";
import { bindPorts } from "./nics.ts";
import { schedule } from "./scheduler.ts";
import { addSecurityGroup, removeSecurityGroup } from "./security-groups.ts";
import { adminPassword, EDITABLE, flavorRef, GUEST, stored } from "./server-attributes.ts";
import { writeView } from "./server-view.ts";
import { destroy } from "./servers.ts";
import type { Server } from "./state.ts";
import { requireMetadataQuota, requireResizeQuota } from "./usage.ts";

type Action = (call: Call) => Answer;

function transition(
  name: string,
  states: string,
  task_state: string,
  end: string | ((call: Call, server: Server) => Partial<Server>),
): Action {
  return (call) => {
    const { id } = serverReadyTo(call, name, states);
    begin(call.db, id, { task_state }, (server) => (typeof end === "string" ? { status: end } : end(call, server)));
    return 202;
  };
}

function offload(call: Call, server: Server): Partial<Server> {
  bindPorts(call, server, "");
  return { status: "SHELVED_OFFLOADED", host: null };
}

function unshelve(call: Call, server: Server): Partial<Server> {
  const host = schedule(call.db, server);
  bindPorts(call, server, host);
  return { status: "ACTIVE", host };
}

function reboot(call: Call): Answer {
  const { type } = unwrap(call, "reboot", check.shape({ type: check.matching(/^(hard|soft)$/i) }, {}));
  const hard = type.toUpperCase() === "HARD";
  const rebooting = findServer(call).task_state?.startsWith("rebooting");
  const { id } = serverReadyTo(
    call,
    "reboot",
    hard ? "active stopped paused suspended error" : "active",
    hard && rebooting,
  );
  const during = hard
    ? { status: "HARD_REBOOT", task_state: "rebooting_hard" }
    : { status: "REBOOT", task_state: "rebooting" };
  begin(call.db, id, during, () => ({ status: "ACTIVE" }));
  recordEvent(call, "reboot");
  return 202;
}

function rescue(call: Call): Answer {
  const options = check.shape({}, { adminPass: check.anyText, rescue_image_ref: check.uuid });
  const given = unwrap(call, "rescue", check.nullable(options));
  const { id } = serverReadyTo(call, "rescue", "active stopped error");
  if (bootsFromVolume(call.db, findServer(call)) && call.version < 87) {
    throw refusal(400, `Instance ${id} cannot be rescued: Cannot rescue a volume-backed instance`);
  }
  begin(call.db, id, { task_state: "rescuing" }, () => ({ status: "RESCUE" }));
  return { adminPass: adminPassword(given ?? {}) };
}

function resize(call: Call): Answer {
  const given = unwrap(
    call,
    "resize",
    check.shape({ flavorRef }, { "OS-DCF:diskConfig": EDITABLE["OS-DCF:diskConfig"] }),
  );
  const { id, status, flavor: old } = serverReadyTo(call, "resize", "active stopped");
  const flavor = findFlavor(call, given.flavorRef, 400);
  if (flavor.id === old.id) throw refusal(400, "When resizing, instances must change flavor!");
  const localRoot = !bootsFromVolume(call.db, findServer(call));
  if (localRoot && flavor.disk === 0 && old.disk > 0) throw refusal(400, "Resize to zero disk flavor is not allowed.");
  requireResizeQuota(call.db, findServer(call), flavor);
  // The hypervisor cannot shrink a disk: the request is accepted, and the server comes back as it was.
  const shrinks = (localRoot && flavor.disk < old.disk) || flavor.ephemeral < old.ephemeral;
  begin(call.db, id, { status: "RESIZE", task_state: "resize_prep" }, () =>
    shrinks ? { status } : { status: "VERIFY_RESIZE", flavor, resized_from: { flavor: old, status } },
  );
  return 202;
}

/** Confirming has no task state, so a server that is being confirmed still shows as resized. */
function resizedServer(call: Call, action: string): Server {
  const server = serverReadyTo(call, action, "resized");
  if (server.resized_from?.isConfirming) throw refusal(400, "Instance has not been resized.");
  return server;
}

function confirmResize(call: Call): Answer {
  const { db } = call;
  const { id, resized_from } = resizedServer(call, "confirmResize");
  db.servers.update(id, { resized_from: resized_from && { ...resized_from, isConfirming: true } });
  db.store.later(() => {
    if (db.servers.get(id)?.status !== "VERIFY_RESIZE") return;
    db.servers.update(id, { status: resized_from?.status ?? "ACTIVE", resized_from: null });
  });
  return 204;
}

function revertResize(call: Call): Answer {
  const { id, resized_from } = resizedServer(call, "revertResize");
  const during = { status: "REVERT_RESIZE", task_state: "resize_reverting" };
  begin(call.db, id, during, () => ({ status: "ACTIVE", ...resized_from, resized_from: null }));
  return 202;
}

const rebuilding = check.shape(
  { imageRef: check.uuid },
  {
    ...EDITABLE,
    ...GUEST,
    preserve_ephemeral: check.bool,
    key_name: check.since(54, check.nullable(check.name)),
    user_data: check.since(57, check.nullable(check.base64)),
  },
);

function rebuild(call: Call): Answer {
  const given = unwrap(call, "rebuild", rebuilding);
  const { id, status, flavor } = serverReadyTo(call, "rebuild", "active stopped error");
  if (bootsFromVolume(call.db, findServer(call))) throw notModelled("Rebuilding a server that boots from a volume");
  bootableImage(call, given.imageRef, flavor);
  checkKeyName(call, given.key_name);
  requireMetadataQuota(call, given.metadata);
  const during = { ...stored(given), image_id: given.imageRef, status: "REBUILD", task_state: "rebuilding" };
  begin(call.db, id, during, () => ({ status: status === "SHUTOFF" ? status : "ACTIVE" }));
  const server = findServer(call);
  const guest = {
    ...from(call, 54, { key_name: server.key_name }),
    ...from(call, 57, { user_data: server.user_data }),
  };
  return [202, { server: { ...writeView(call, server), ...guest, adminPass: adminPassword(given) } }];
}

function changePassword(call: Call): Answer {
  unwrap(call, "changePassword", check.shape({ adminPass: check.anyText }, {}));
  // Nova answers once the guest has the password.
  serverReadyTo(call, "changePassword", "active");
  return 202;
}

function forceDelete(call: Call): Answer {
  destroy(call);
  return 202;
}

const ACTIONS: Record<string, Action> = {
  "os-start": transition("start", "stopped", "powering-on", "ACTIVE"),
  "os-stop": transition("stop", "active error", "powering-off", "SHUTOFF"),
  pause: transition("pause", "active", "pausing", "PAUSED"),
  unpause: transition("unpause", "paused", "unpausing", "ACTIVE"),
  suspend: transition("suspend", "active", "suspending", "SUSPENDED"),
  resume: transition("resume", "suspended", "resuming", "ACTIVE"),
  // By default Nova offloads a server as soon as it is shelved.
  shelve: transition("shelve", "active stopped paused suspended", "shelving", offload),
  shelveOffload: transition("shelveOffload", "shelved", "shelving_offloading", offload),
  unshelve: transition("unshelve", "shelved shelved_offloaded", "unshelving", unshelve),
  unrescue: transition("unrescue", "rescued", "unrescuing", "ACTIVE"),
  ...{ reboot, rescue, resize, confirmResize, revertResize, rebuild, changePassword, forceDelete },
  ...{ addSecurityGroup, removeSecurityGroup, createImage },
};

export const actions: Routes = {
  "POST /servers/:id/action"(call) {
    const [name, second] = Object.keys(check.object(call.body, "body", call.version));
    if (!name || second) throw refusal(400, "Malformed request body");
    const action = Object.hasOwn(ACTIONS, name) && ACTIONS[name];
    if (!action) throw notModelled(`The server action ${name}`);
    return action(call);
  },
};
