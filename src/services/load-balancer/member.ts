import type { Cloud } from "../../cloud/cloud.ts";
import { CloudError, unlessFailed, unlessGone } from "../../cloud/errors.ts";
import { release, releaseWhole, takeOver } from "../../cloud/recovery/takeover.ts";
import type { Body } from "../../cloud/rest/collection.ts";
import { under } from "../../cloud/rest/collection.ts";
import { failureOf } from "../../cloud/rest/status.ts";
import { allTags } from "../../kit/default-tags.ts";
import { part } from "../../kit/part.ts";
import { plainBody, plainValues } from "../../kit/plain.ts";
import { restResource } from "../../kit/rest-resource.ts";
import { resource } from "../../schema/definition.ts";
import { block, ref, string } from "../../schema/field.ts";
import type { State } from "../../schema/inferred.ts";
import { members, pools } from "./api.ts";
import { childTimeouts, tags, tenantId } from "./fields.ts";
import { addWithOthers, restoreWithOthers } from "./member-batches.ts";
import { endpointOf, memberFields } from "./member-fields.ts";
import { beginTurn, endOfTurn, inTurn, queued, rootOfPool, unlessBroken } from "./queue.ts";
import { membersUsage, octaviaUsage } from "./usage.ts";

const membersOf = (poolId: string): string => `the members of ${poolId}`;

const pool_id = ref(pools, "The pool.").required().forceNew().providerOnly();
const { monitor_address, ...plainFields } = memberFields;

/** Octavia clears this address with null, and refuses `""`. */
const monitorAddress = part(members, {
  fields: { monitor_address },
  createBody: ({ want }) => ({ monitor_address: want.monitor_address }),
  updateBody: ({ want }) => ({ monitor_address: want.monitor_address ?? null }),
  read: (row) => ({ monitor_address: row.monitor_address }),
});

const single = restResource("openstack_lb_member_v2", members, {
  doc: "One member of a pool. Do not use it on a pool that has an `openstack_lb_members_v2`.",
  usage: octaviaUsage("member"),
  fields: {
    ...plainFields,
    pool_id,
    address: memberFields.address.forceNew(),
    protocol_port: memberFields.protocol_port.forceNew(),
    subnet_id: memberFields.subnet_id.forceNew(),
    weight: memberFields.weight.auto(),
    tenant_id: tenantId,
    tags,
    all_tags: allTags,
  },
  timeouts: childTimeouts,
}).with(monitorAddress);

export const member = queued(single, (cloud, values) => rootOfPool(cloud, values.pool_id))
  .override((base) => ({
    async create(op) {
      const { cloud, want } = op;
      const collection = under(members, want.pool_id);
      const send = async (body: Body): Promise<Body> =>
        (await addWithOthers(cloud, want, body)) ??
        beginTurn(cloud, await rootOfPool(cloud, want.pool_id), () => cloud.post(collection, body));
      return (await cloud.createBy({ collection, body: await single.createBody(op), send })).id;
    },
    async finish(op) {
      const { cloud, id, want } = op;
      await endOfTurn(cloud);
      await unlessFailed(cloud.creates.removeTokenBy((restore) => restoreWithOthers(cloud, want, id, restore)));
      await base.finish(op);
    },
    delete: (op) =>
      release(op, membersOf(op.prior.pool_id), async (taken) => taken.has(endpointOf(op.prior)) || base.delete(op)),
  }))
  .findBy([["pool_id", "address", "protocol_port"]]);

const blockFields = {
  ...memberFields,
  id: string("The member's id.").computed(),
  weight: memberFields.weight.default(1),
};
type Wanted = State<typeof blockFields>;

/** A batch leaves alone the keys that it does not get. */
const UNSET = { name: "", backup: false, subnet_id: null, monitor_address: null, monitor_port: null };

async function replaceMembers(cloud: Cloud, poolId: string, wanted: readonly Wanted[]): Promise<void> {
  const collection = under(members, poolId);
  const present = new Map((await cloud.list(collection)).map((row) => [endpointOf(row), row]));
  const bodies = wanted.map((each) => {
    const body = plainBody(blockFields, each);
    const row = present.get(endpointOf(each));
    // Octavia matches addresses by their spelling.
    return row ? { ...UNSET, ...body, address: row.address } : body;
  });
  await cloud.call(collection, [], { method: "PUT", body: { members: bodies } });
}

/** Members can fail while their load balancer stays healthy. */
async function checkMembers(cloud: Cloud, poolId: string): Promise<void> {
  const collection = under(members, poolId);
  const failures = (await cloud.list(collection)).flatMap((row) => failureOf(collection, row) ?? []);
  if (failures.length > 0) throw new CloudError(failures.join("\n"));
}

async function setMembers(cloud: Cloud, poolId: string, wanted: readonly Wanted[]): Promise<void> {
  await inTurn(cloud, await rootOfPool(cloud, poolId), () => replaceMembers(cloud, poolId, wanted));
  await checkMembers(cloud, poolId);
}

export const allMembers = resource("openstack_lb_members_v2", {
  doc: "All members of a pool, written in one request. Members that it does not list are removed.",
  usage: membersUsage,
  fields: { pool_id, member: block("A member.", blockFields).set() },
  rules: {
    member({ member: wanted }) {
      const twice = wanted
        .map(endpointOf)
        .sort()
        .find((each, index, all) => each === all[index + 1]);
      return twice && `lists ${twice} twice`;
    },
  },
  timeouts: childTimeouts,
  identity: { format: "<pool id>" },
  list: { none: "It describes a pool's members, which openstack_lb_member_v2 lists." },
  keys: { by: [] },
  async create(op) {
    const { cloud, want } = op;
    const scope = membersOf(want.pool_id);
    await takeOver(op, scope, [scope, ...want.member.map(endpointOf)], async () =>
      beginTurn(cloud, await rootOfPool(cloud, want.pool_id), () => replaceMembers(cloud, want.pool_id, want.member)),
    );
    return want.pool_id;
  },
  async finish({ cloud, id }) {
    await endOfTurn(cloud);
    await checkMembers(cloud, id);
  },
  async read({ cloud, id, warn }) {
    const collection = under(members, id);
    const rows = await unlessGone(cloud.list(collection));
    for (const failure of rows?.flatMap((row) => failureOf(collection, row) ?? []) ?? []) warn(failure);
    return rows && { pool_id: id, member: rows.map((row) => plainValues(blockFields, row)) };
  },
  async update({ cloud, id, want, changed }) {
    if (changed("member")) await setMembers(cloud, id, want.member);
  },
  delete: (op) =>
    releaseWhole(op, membersOf(op.id), async () => {
      const { cloud, id } = op;
      if (!(await unlessGone(cloud.list(under(members, id))))?.length) return;
      await unlessBroken(op, `The member list of the pool ${id}`, unlessGone(setMembers(cloud, id, [])));
    }),
});
