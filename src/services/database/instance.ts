import type { Cloud } from "../../cloud/cloud.ts";
import { exactlyOnce } from "../../cloud/recovery/exactly-once.ts";
import { waitFor } from "../../cloud/rest/status.ts";
import { ipAddress } from "../../kit/addresses.ts";
import { erasesItself } from "../../kit/erasures.ts";
import { part } from "../../kit/part.ts";
import { plainBody } from "../../kit/plain.ts";
import { byId, requirement } from "../../kit/prerequisites.ts";
import { restResource } from "../../kit/rest-resource.ts";
import { between } from "../../kit/text-fields.ts";
import { writeOnlySecret } from "../../kit/write-only.ts";
import { block, int, ref, string } from "../../schema/field.ts";
import { elementsOf, membersOf } from "../../schema/meaning.ts";
import { isBlank, NOT_READ } from "../../schema/values.ts";
import { flavors } from "../compute/api.ts";
import { networks, ports } from "../network/api.ts";
import { configurations, instances, named } from "./api.ts";
import { datastore } from "./datastore.ts";
import { setPassword, userHost } from "./user.ts";

const READY = ["ACTIVE", "HEALTHY", "RESTART_REQUIRED"];

const unlessEmpty = <T>(list: T[]): T[] | undefined => (isBlank(list) ? undefined : list);

const nic = {
  uuid: ref(networks, "The network.").api("net-id").whenEmpty({ stored: "zero" }),
  port: ref(ports, "A port that exists.").api("port-id").whenEmpty({ stored: "zero" }),
  fixed_ip_v4: ipAddress("The IPv4 address.").api("v4-fixed-ip").whenEmpty({ stored: "zero" }),
  fixed_ip_v6: ipAddress("The IPv6 address.").api("v6-fixed-ip").whenEmpty({ stored: "zero" }),
};

// Only an import reads these. Someone's resize by hand would otherwise plan a new instance, without the data.
const machine = part(instances, {
  fields: {
    flavor_id: ref(flavors, "Its flavor.").env("OS_FLAVOR_ID").auto().forceNew().waitsUntilKnown(),
    size: int("The size of its volume, in GB.")
      .check(between(1, 2 ** 31 - 1))
      .required()
      .forceNew()
      .waitsUntilKnown(),
    volume_type: string("The type of its volume.").forceNew().waitsUntilKnown(),
    datastore,
    network: block("A NIC.", nic).list().forceNew(),
  },
  createBody: ({ want }) => ({
    flavorRef: want.flavor_id,
    volume: { size: want.size, type: want.volume_type },
    datastore: want.datastore[0],
    nics: unlessEmpty(want.network.map((each) => plainBody(nic, each))),
  }),
  read: (row, { importing }) => ({
    flavor_id: importing ? row.flavor?.id : NOT_READ,
    size: importing ? row.volume?.size : NOT_READ,
    datastore: importing && row.datastore ? [row.datastore] : NOT_READ,
    volume_type: NOT_READ,
    network: NOT_READ,
  }),
});

const initialDatabase = {
  name: string("Its name.").required(),
  charset: string("Its character set.").api("character_set").whenEmpty({ stored: "zero" }),
  collate: string("Its collation.").whenEmpty({ stored: "zero" }),
};

const content = part(instances, {
  fields: {
    database: block(
      "A database to start with. Use `openstack_db_database_v1` for any that may change.",
      initialDatabase,
    )
      .list()
      .forceNew(),
    user: block("A user to start with. Only the password can change in place.", {
      name: string("Their name.").required().forceNew(),
      host: userHost.forceNew().whenEmpty({ stored: "zero" }),
      databases: string("The databases that they may use.").set().forceNew(),
      password: string("Their password, which the state holds unencrypted.").sensitive(),
      ...writeOnlySecret("password", "Their password, kept out of plans and state."),
    })
      .list()
      .forceNewUpstream(),
  },
  createBody: ({ want }) => ({
    databases: unlessEmpty(want.database.map((each) => plainBody(initialDatabase, each))),
    users: unlessEmpty(
      want.user.map(({ name, host, databases, password, password_wo }) => ({
        name,
        host,
        password: password ?? password_wo,
        databases: named(databases),
      })),
    ),
  }),
  async update({ cloud, id, want, prior }) {
    for (const [index, { name, host, password, password_wo, password_wo_version }] of want.user.entries()) {
      const had = prior.user[index];
      const isNew = password !== had?.password || password_wo_version !== had?.password_wo_version;
      if (isNew && (password ?? password_wo)) await setPassword(cloud, id, name, host, password ?? password_wo);
    }
  },
  read: () => ({ database: NOT_READ, user: NOT_READ }),
});

async function restart(cloud: Cloud, id: string): Promise<void> {
  await exactlyOnce(cloud, {
    send: () => cloud.call(instances, [id, "action"], { method: "POST", body: { restart: {} } }),
    tookEffect: async () => (await cloud.show(instances, id)).status !== "RESTART_REQUIRED",
  });
  await waitFor(cloud, instances, id, ["ACTIVE", "HEALTHY"]);
}

const settings = part(instances, {
  fields: {
    configuration_id: ref(configurations, "Its group of settings. One that others attach is left alone."),
  },
  plan(draft) {
    if (draft.prior?.configuration_id && draft.planned("configuration_id") && draft.changed("configuration_id")) {
      draft.warn("configuration_id", "changes, which restarts the database if the old settings cannot go without that");
    }
  },
  createBody: ({ want }) => ({ configuration: want.configuration_id }),
  async update({ cloud, id, want: { configuration_id: wanted }, warn }) {
    // Trove attaches a group only to an instance that has none.
    const write = async (configuration: string | undefined): Promise<string> => {
      await exactlyOnce(cloud, {
        send: () => cloud.update(instances, id, { configuration }, { repeatable: false }),
        tookEffect: async () => (await cloud.show(instances, id)).configuration?.id === configuration,
      });
      cloud.forgetSeen();
      return String((await waitFor(cloud, instances, id, READY)).status);
    };
    const present = (await cloud.show(instances, id)).configuration?.id;
    if (present === wanted) return;
    const detached = present && (await write(undefined));
    if (wanted && detached === "RESTART_REQUIRED") await restart(cloud, id);
    const status = wanted ? await write(wanted) : detached;
    if (status === "RESTART_REQUIRED")
      warn(`The database instance ${id} takes up its new settings at its next restart.`);
  },
  read: (row, { known, importing }) => ({
    configuration_id: known.configuration_id || importing ? row.configuration?.id : undefined,
  }),
});

const flavorWithId = requirement(["compute_flavor_v2", "compute_flavor_access_v2"], byId(flavors));
const networkWithId = requirement(["networking_network_v2", "networking_rbac_policy_v2"], byId(networks));

export const instance = restResource("openstack_db_instance_v1", instances, {
  doc: "A database server that Trove runs. Replacing it deletes its data.",
  erases: erasesItself("the database instance"),
  fields: {
    name: string("Its name.").required().forceNew().waitsUntilKnown(),
    addresses: string("Its IP addresses.").list().api("ip").computed(),
  },
  prerequisites: (planned) => [
    ...flavorWithId("flavor_id", planned.flavor_id),
    ...elementsOf(planned.network).flatMap((each) => networkWithId("network", membersOf(each).uuid)),
  ],
  ready: READY,
  timeouts: { create: "30m", delete: "30m" },
})
  .with(machine)
  .with(content)
  .with(settings);
