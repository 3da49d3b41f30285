import type { Cloud } from "../../cloud/cloud.ts";
import type { ApiError } from "../../cloud/errors.ts";
import { exactlyOnce } from "../../cloud/recovery/exactly-once.ts";
import { HANDOVER_MS } from "../../cloud/rest/deadline.ts";
import { lookup } from "../../kit/lookup.ts";
import { without } from "../../kit/members.ts";
import { part } from "../../kit/part.ts";
import { restResource } from "../../kit/rest-resource.ts";
import { string } from "../../schema/field.ts";
import { aggregates } from "./admin-api.ts";

type Metadata = Record<string, string>;

/** Nova keeps the zone among the metadata, under this key. */
const ZONE = "availability_zone";

const withoutZone = ({ [ZONE]: _, ...rest }: Metadata): Metadata => rest;

async function setMetadata(cloud: Cloud, id: string, prior: Metadata, wanted: Metadata): Promise<void> {
  const dropped = Object.keys(withoutZone(prior)).map((key) => [key, null]);
  const metadata = { ...Object.fromEntries(dropped), ...withoutZone(wanted) };
  if (Object.keys(metadata).length === 0) return;
  const body = { set_metadata: { metadata } };
  await cloud.call(aggregates, [id, "action"], { method: "POST", body, repeatable: true });
}

const hostsOf = async (cloud: Cloud, id: string): Promise<string[]> => (await cloud.fetch(aggregates, id))?.hosts ?? [];

function moveHost(cloud: Cloud, id: string, action: "add_host" | "remove_host", host: string): Promise<void> {
  return exactlyOnce(cloud, {
    send: () => cloud.call(aggregates, [id, "action"], { method: "POST", body: { [action]: { host } } }),
    tookEffect: async () => (await hostsOf(cloud, id)).includes(host) === (action === "add_host"),
    // Placement lost a race with another change to the host.
    passing: ({ status, detail }) => status === 409 && /conflict was encountered/i.test(detail),
  });
}

const isInAnotherZone = ({ status, detail }: ApiError): boolean =>
  status === 409 && /already in availability zone/i.test(detail);

async function setHosts(cloud: Cloud, id: string, wanted: readonly string[]): Promise<void> {
  const present = await hostsOf(cloud, id);
  for (const host of without(present, wanted)) await moveHost(cloud, id, "remove_host", host);
  for (const host of without(wanted, present)) {
    await cloud.deadline.retry(isInAnotherZone, () => moveHost(cloud, id, "add_host", host), HANDOVER_MS);
  }
}

const zone = part(aggregates, {
  fields: { zone: string("The availability zone that its hosts form. It can be changed, but not removed.").api(ZONE) },
  plan(draft) {
    const had = draft.prior?.zone;
    if (!had || draft.planned("zone") || !draft.changed("zone")) return;
    draft.keep("zone");
    draft.warn("zone", `stays ${had}: Nova cannot take an aggregate's zone away. Replace the aggregate to drop it`);
  },
  createBody: ({ want }) => ({ [ZONE]: want.zone }),
  updateBody: ({ want }) => ({ [ZONE]: want.zone }),
  read: (row) => ({ zone: row.availability_zone }),
});

const metadata = part(aggregates, {
  fields: { metadata: string("All its key-value pairs, which the scheduler can match with flavors and images.").map() },
  uses: zone.fields,
  rules: {
    metadata: (want) =>
      Object.hasOwn(want.metadata, ZONE) &&
      want.metadata[ZONE] !== want.zone &&
      `can have the key "${ZONE}" only with the value of zone`,
  },
  afterCreate: ({ cloud, id, want }) => setMetadata(cloud, id, {}, want.metadata),
  update: ({ cloud, id, want, prior }) => setMetadata(cloud, id, prior.metadata, want.metadata),
  read: (row, { known }) => ({
    metadata: Object.hasOwn(known.metadata, ZONE) ? row.metadata : withoutZone(row.metadata),
  }),
});

const hosts = part(aggregates, {
  fields: { hosts: string("All its compute hosts.").set() },
  afterCreate: ({ cloud, id, want }) => setHosts(cloud, id, want.hosts),
  update: ({ cloud, id, want }) => setHosts(cloud, id, want.hosts),
  read: (row) => ({ hosts: row.hosts }),
});

export const aggregate = restResource("openstack_compute_aggregate_v2", aggregates, {
  doc: "A group of compute hosts. Managing one needs admin.",
  fields: { name: string("Its name.").required() },
  timeouts: { create: "10m", update: "10m", delete: "10m" },
})
  .with(zone)
  // Before the hosts, so that none joins while the scheduler would still treat it as an ordinary one.
  .with(metadata)
  .with(hosts)
  .override((base) => ({
    async delete(op) {
      await setHosts(op.cloud, op.id, []);
      await base.delete(op);
    },
  }));

export const aggregateLookup = lookup(aggregate, {
  doc: "Finds one host aggregate by name. It needs admin.",
  filters: [],
  outputs: ["zone"],
  fields: {
    name: string("Its name.").required(),
    metadata: string("Pairs that its metadata must hold. It gives all of them.").map().auto().providerOnly().widened(),
    hosts: string("Hosts that it must have. It gives all of them.").set().auto().widened(),
  },
  refine: (rows, { want }) =>
    rows.filter((row) => Object.entries(want.metadata).every(([key, value]) => row.metadata[key] === value)),
  read: (row) => ({ metadata: withoutZone(row.metadata) }),
});
