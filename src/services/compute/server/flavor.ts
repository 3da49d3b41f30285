import * as v from "valibot";
import type { Cloud } from "../../../cloud/cloud.ts";
import { ApiError, CloudError, unlessFailed, unlessHidden } from "../../../cloud/errors.ts";
import { untilCarriedOut } from "../../../cloud/rest/background.ts";
import { type Body, parseReply } from "../../../cloud/rest/collection.ts";
import { waitFor } from "../../../cloud/rest/status.ts";
import { part } from "../../../kit/part.ts";
import { findOne } from "../../../kit/search.ts";
import { ref, string } from "../../../schema/field.ts";
import type { State } from "../../../schema/inferred.ts";
import type { Listed } from "../../../schema/listing.ts";
import { UNKNOWN } from "../../../schema/values.ts";
import { type Flavor, flavors, type Server, servers } from "../api.ts";
import { act, atRest, endsUp, serverAction } from "./activity.ts";
import { whereToLook } from "./events.ts";
import { serverFields } from "./fields.ts";
import { PAUSED_OR_SHELVED, startIfIn } from "./power.ts";

const fields = {
  flavor_id: ref(flavors, "Flavor; a change resizes the server. Without it and `flavor_name`, `OS_FLAVOR_ID`.").auto(),
  flavor_name: string("Flavor by name, unless `flavor_id` is given. Without both, `OS_FLAVOR_NAME`.").auto(),
};

const embeddedFlavor = v.object({ server: v.object({ flavor: v.object({ original_name: v.string() }) }) });

/** From 2.47 on, a server tells the name of its flavor even when that is deleted or hidden. */
async function originalName(cloud: Cloud, id: string): Promise<string | undefined> {
  try {
    const { body } = await cloud.call(servers, [id], { microversion: "2.47" });
    return parseReply(embeddedFlavor, body, "a server").server.flavor.original_name;
  } catch (error) {
    if (error instanceof ApiError && error.status === 406) return undefined;
    throw error;
  }
}

const flavorWithId = (cloud: Cloud, id: string): Promise<Flavor | undefined> =>
  cloud.once(`flavor ${id}`, () => unlessHidden(cloud.fetch(flavors, id)));

export async function flavorName(cloud: Cloud, { id, flavor }: Server): Promise<string | undefined> {
  return (await flavorWithId(cloud, flavor.id))?.name ?? originalName(cloud, id);
}

export function flavorNamed(cloud: Cloud, name: string): Promise<Flavor> {
  // Without this an administrator is shown only the public ones.
  return findOne(cloud, flavors, { name }, { is_public: "None" });
}

/** The flavor that planned values name, if they are known and the cloud shows it. */
export async function flavorOf(cloud: Cloud, { flavor_id, flavor_name }: Body): Promise<Flavor | undefined> {
  if (typeof flavor_id === "string") return flavorWithId(cloud, flavor_id);
  return flavor_id === undefined && typeof flavor_name === "string"
    ? unlessFailed(flavorNamed(cloud, flavor_name))
    : undefined;
}

async function wantedFlavor(cloud: Cloud, { flavor_id, flavor_name: name }: State<typeof fields>): Promise<string> {
  return flavor_id ?? (await flavorNamed(cloud, name ?? "")).id;
}

/** The cloud may confirm by itself at any moment, and then refuses our confirmation. */
async function confirm(cloud: Cloud, id: string): Promise<void> {
  try {
    const action = { confirmResize: null };
    const isConfirmed = ({ status }: Server): boolean => status !== "VERIFY_RESIZE";
    const goal = `the resize of the server ${id} to be confirmed`;
    // A confirmation is no task, so the server shows no sign of it until it has ended.
    await untilCarriedOut(cloud, {
      send: () => serverAction(cloud, id, action, endsUp(cloud, id, isConfirmed)),
      wait: (judge) => cloud.watch(servers, id, goal, (now) => judge(!now || isConfirmed(now) ? "done" : "unknown")),
      failure: async () => `Nova did not confirm the resize of the server ${id}. ${await whereToLook(cloud, id)}`,
    });
  } catch (error) {
    if (!(error instanceof ApiError && [400, 409].includes(error.status))) throw error;
  }
}

/** A resize whose run ended before it could confirm. */
export function unconfirmedResize({ id, status }: Server): Listed["pending"] {
  if (status !== "RESIZE" && status !== "VERIFY_RESIZE") return undefined;
  return {
    status,
    concerns: Object.keys(fields),
    async settle(cloud) {
      if ((await atRest(cloud, id)).status === "VERIFY_RESIZE") await confirm(cloud, id);
      await waitFor(cloud, servers, id, ["ACTIVE", "SHUTOFF"]);
    },
  };
}

async function resize(cloud: Cloud, id: string, flavorRef: string, confirms: boolean): Promise<void> {
  const { status } = await act(
    cloud,
    id,
    { resize: { flavorRef } },
    (now) => now.flavor.id === flavorRef || now.status === "ERROR",
  );
  if (status === "VERIFY_RESIZE" && confirms) await confirm(cloud, id);
  const server = await waitFor(cloud, servers, id, ["ACTIVE", "SHUTOFF"]);
  if (server.flavor.id === flavorRef) return;
  throw new CloudError(
    `Nova did not resize the server to the flavor ${flavorRef}; it still has ${server.flavor.id}. ` +
      `Often no host has room. ${await whereToLook(cloud, id)}`,
  );
}

export const flavor = part(servers, {
  fields,
  uses: { vendor_options: serverFields.vendor_options },
  plan(draft) {
    const { config, prior, env } = draft;
    if (!prior) {
      if (config.flavor_id !== undefined || config.flavor_name !== undefined) return;
      if (env.OS_FLAVOR_ID) draft.set("flavor_id", env.OS_FLAVOR_ID);
      else if (env.OS_FLAVOR_NAME) draft.set("flavor_name", env.OS_FLAVOR_NAME);
      else draft.refuse("flavor_id", "or flavor_name is required, unless OS_FLAVOR_ID or OS_FLAVOR_NAME is set");
    } else if (draft.changed("flavor_id")) {
      if (config.flavor_name === undefined) draft.set("flavor_name", UNKNOWN);
    } else if (config.flavor_id !== undefined || prior.flavor_name === undefined) {
      if (draft.changed("flavor_name")) {
        const reason = config.flavor_id ? "flavor_id is given" : "the cloud no longer tells the flavor's name";
        draft.warn("flavor_name", `has no effect, since ${reason}`);
      }
      draft.keep("flavor_name");
    } else if (draft.changed("flavor_name")) {
      draft.set("flavor_id", UNKNOWN);
    }
  },
  createBody: async ({ cloud, want }) => ({ flavorRef: await wantedFlavor(cloud, want) }),
  async update({ cloud, id, want }) {
    const flavorRef = await wantedFlavor(cloud, want);
    if ((await cloud.require(servers, id)).flavor.id === flavorRef) return;
    await startIfIn(cloud, id, PAUSED_OR_SHELVED);
    const confirms = !want.vendor_options[0]?.ignore_resize_confirmation;
    await cloud.lock(servers, id, () => resize(cloud, id, flavorRef, confirms));
  },
  async read(server, { cloud, known }) {
    const { id } = server.flavor;
    const knownName = (known.flavor_id ?? id) === id ? known.flavor_name : undefined;
    return { flavor_id: id, flavor_name: knownName ?? (await flavorName(cloud, server)) };
  },
});
