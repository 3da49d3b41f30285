import * as v from "valibot";
import { unlessGone } from "../../cloud/errors.ts";
import { release, takeOver } from "../../cloud/recovery/takeover.ts";
import { intersect, isAmong, swap, without } from "../../kit/members.ts";
import { resource } from "../../schema/definition.ts";
import { bool, ref } from "../../schema/field.ts";
import { isUnconfirmed } from "../../schema/imported.ts";
import type { CreateOp } from "../../schema/operations.ts";
import { privateEntry } from "../../schema/private-state.ts";
import { NOT_READ } from "../../schema/values.ts";
import { ports, securityGroups } from "./api.ts";

const fields = {
  port_id: ref(ports, "The port.").required().forceNew(),
  security_group_ids: ref(securityGroups, "The groups to keep on the port.").set().required().partlyRead(),
  enforce: bool("Removes every other group. Destroying the association then leaves the port with none.")
    .default(false)
    .providerOnly(),
  skip_destroy: bool("Leaves the port as it is when the association is destroyed.").providerOnly(),
  all_security_group_ids: ref(securityGroups, "Every group on the port.")
    .set()
    .computed()
    .follows("security_group_ids", "enforce"),
};

/** The listed groups that the port had before we listed them. They are not ours to remove. */
const foundGroups = privateEntry("found", v.array(v.string()));

const groupsOf = (portId: string): string => `the groups of ${portId}`;

async function associate(
  { cloud, want, privateState }: CreateOp<typeof fields>,
  listedBefore: readonly string[],
): Promise<void> {
  const { port_id, security_group_ids: listed, enforce } = want;
  const ours = without(listedBefore, foundGroups.get(privateState) ?? []);
  let found: string[] | undefined;
  await cloud.modify(ports, port_id, ({ security_groups: current }) => {
    // Only the first read counts: a later one may show our own write, if its reply was lost.
    found ??= intersect(without(current, ours), listed);
    return { security_groups: enforce ? listed : swap(current, ours, listed) };
  });
  foundGroups.set(privateState, found);
}

export const portSecurityGroupAssociate = resource("openstack_networking_port_secgroup_associate_v2", {
  doc: "Keeps security groups on a port that something else created. Destroying it removes only the groups that it added.",
  fields,
  identity: { format: "<port id>" },
  list: { none: "It describes some of the groups of a port, which openstack_networking_port_v2 lists." },
  keys: { by: [] },
  plan(draft) {
    const { prior, config } = draft;
    if (!prior || !isUnconfirmed(draft.privateState, "security_group_ids")) return;
    const listed = config.security_group_ids;
    const all = prior.all_security_group_ids;
    const exact = Array.isArray(listed) && listed.length === all.length;
    if (isAmong(listed, all) && (config.enforce === false || exact)) draft.recordOnly("security_group_ids");
  },
  async create(op) {
    const { port_id, security_group_ids } = op.want;
    await takeOver(op, groupsOf(port_id), security_group_ids, () => associate(op, []));
    return port_id;
  },
  // The port's other groups are somebody else's, so an import lists none. The first apply records the configured ones.
  async read({ cloud, id, known }) {
    const all = (await cloud.get(ports, id))?.security_groups;
    if (!all) return undefined;
    const security_group_ids = known.enforce ? all : intersect(all, known.security_group_ids);
    return { port_id: id, security_group_ids, all_security_group_ids: all, enforce: NOT_READ, skip_destroy: NOT_READ };
  },
  async update(op) {
    const { security_group_ids: listedBefore } = isUnconfirmed(op.privateState, "security_group_ids")
      ? op.want
      : op.prior;
    if (op.changed("security_group_ids", "enforce")) await associate(op, listedBefore);
  },
  async delete(op) {
    const { cloud, id, prior, privateState } = op;
    if (prior.skip_destroy) return;
    const ours = without(prior.security_group_ids, foundGroups.get(privateState) ?? []);
    await release(op, groupsOf(id), (taken) => {
      const stays = (group: string): boolean => taken.has(group) || !(prior.enforce || ours.includes(group));
      return unlessGone(cloud.modify(ports, id, (port) => ({ security_groups: port.security_groups.filter(stays) })));
    });
  },
});
