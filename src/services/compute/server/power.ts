import type { Cloud } from "../../../cloud/cloud.ts";
import { ApiError, CloudError } from "../../../cloud/errors.ts";
import { waitFor } from "../../../cloud/rest/status.ts";
import { part } from "../../../kit/part.ts";
import { lowerCase } from "../../../kit/text-fields.ts";
import { string } from "../../../schema/field.ts";
import { servers } from "../api.ts";
import { act, atRest } from "./activity.ts";
import { whereToLook } from "./events.ts";

/** The action that brings a server back to ACTIVE, by its status. */
const ACTION_TO_ACTIVE: Readonly<Record<string, string>> = {
  SHUTOFF: "os-start",
  PAUSED: "unpause",
  SUSPENDED: "resume",
  SHELVED: "unshelve",
  SHELVED_OFFLOADED: "unshelve",
};

/** The action that leads to a status, and the statuses in which Nova takes it. */
const ACTION_TO_STATUS: Readonly<Record<string, { action: string; from: readonly string[] }>> = {
  SHUTOFF: { action: "os-stop", from: ["ACTIVE"] },
  PAUSED: { action: "pause", from: ["ACTIVE"] },
  SUSPENDED: { action: "suspend", from: ["ACTIVE"] },
  SHELVED_OFFLOADED: { action: "shelve", from: ["ACTIVE", "SHUTOFF", "PAUSED", "SUSPENDED"] },
};

export const SHELVED = ["SHELVED", "SHELVED_OFFLOADED"];
export const PAUSED_OR_SHELVED = [...SHELVED, "PAUSED", "SUSPENDED"];

export function isDormant(powerState: string): boolean {
  return powerState.toUpperCase() in ACTION_TO_ACTIVE;
}

/** Most clouds offload a shelved server by themselves, and let only administrators ask for it. */
async function offload(cloud: Cloud, id: string): Promise<void> {
  await act(cloud, id, { shelveOffload: null }, ({ status }) => status !== "SHELVED").catch((error: unknown) => {
    if (!(error instanceof ApiError && [403, 409].includes(error.status))) throw error;
  });
  await waitFor(cloud, servers, id, ["SHELVED_OFFLOADED"]);
}

async function reach(cloud: Cloud, id: string, goal: string): Promise<void> {
  const passed = new Set<string>();
  let { status } = await atRest(cloud, id);
  while (status !== goal) {
    if (status === "SHELVED" && goal === "SHELVED_OFFLOADED") return offload(cloud, id);
    const action = ACTION_TO_STATUS[goal]?.from.includes(status)
      ? ACTION_TO_STATUS[goal].action
      : ACTION_TO_ACTIVE[status];
    if (!action || passed.has(status)) {
      const problem = `The server ${id} is in status ${status}, and could not be brought to ${goal}.`;
      throw new CloudError(action ? `${problem} ${await whereToLook(cloud, id)}` : problem);
    }
    passed.add(status);
    const from = status;
    ({ status } = await act(cloud, id, { [action]: null }, (now) => now.status !== from));
  }
}

export function setPower(cloud: Cloud, id: string, powerState: string): Promise<void> {
  return cloud.lock(servers, id, () => reach(cloud, id, powerState.toUpperCase()));
}

/** Starts the server if it is in a status in which Nova refuses a change. The update's last step puts it back. */
export async function startIfIn(cloud: Cloud, id: string, statuses: readonly string[]): Promise<void> {
  if (statuses.includes((await cloud.require(servers, id)).status)) await setPower(cloud, id, "active");
}

export const POWER_STATES = ["active", "shutoff", "paused", "shelved_offloaded"] as const;

export const power = part(servers, {
  fields: {
    power_state: string(
      "Whether it runs. A server in another status, such as `rescue`, `suspended` or `error`, shows that and is left in it. " +
        "For a change that Nova refuses to a stopped, paused or shelved server, it is started and then put back. " +
        "Shelving keeps the root disk and volumes; Nova discards ephemeral disks.",
    )
      .canonical(lowerCase)
      .oneOfAnyCase(...POWER_STATES)
      .default("active"),
  },
  plan(draft) {
    const status = draft.prior?.power_state.toUpperCase();
    if (!status || status === "ACTIVE" || !draft.changed("power_state")) return;
    const wanted = draft.planned("power_state");
    const suspendedByHand = status === "SUSPENDED" && String(wanted).toLowerCase() === "active";
    if (isDormant(status) && !suspendedByHand) return;
    draft.keep("power_state");
    if (["RESCUE", "SUSPENDED", "VERIFY_RESIZE"].includes(status)) {
      draft.warn("power_state", `is not applied while the server is in status ${status}`);
    }
  },
  read: ({ status }) => ({ power_state: status.toLowerCase() }),
});
