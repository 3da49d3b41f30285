import type { Cloud } from "../../cloud/cloud.ts";
import { lookup } from "../../kit/lookup.ts";
import { intersect, without } from "../../kit/members.ts";
import { part } from "../../kit/part.ts";
import { restResource } from "../../kit/rest-resource.ts";
import { block, bool, int, ref, string } from "../../schema/field.ts";
import { isUnconfirmed } from "../../schema/imported.ts";
import { sameMeaning } from "../../schema/meaning.ts";
import { isKnown } from "../../schema/values.ts";
import { extension, ports, type SubPort, trunks } from "./api.ts";
import { description, name, tenantId } from "./common.ts";
import { actOnMembers } from "./member-action.ts";
import { neutronTags } from "./tags.ts";
import { neutronUsage } from "./usage.ts";

const subPort = {
  port_id: ref(ports, "The port.").required(),
  segmentation_type: string("`vlan`, or `inherit` for the segment of the port's network.").required(),
  segmentation_id: int("The VLAN id that the server sees. With `inherit` it is ignored.").required(),
};

const subPortSet = block("A port whose traffic the parent port carries, tagged.", subPort).set().partlyRead();

const subPortKey = (each: SubPort): string => `${each.port_id} ${each.segmentation_type} ${each.segmentation_id}`;

const inherits = (each: SubPort): boolean => each.segmentation_type === "inherit";

/** Neutron shows what a subport inherited in place of the word `inherit`. */
function asAsked(shown: readonly SubPort[], asked: readonly SubPort[]): SubPort[] {
  const inheriting = new Map(asked.filter(inherits).map((each) => [each.port_id, each]));
  return shown.map((each) => inheriting.get(each.port_id) ?? each);
}

/** Subports that stay as they are keep carrying traffic. */
async function changeSubPorts(cloud: Cloud, id: string, prior: SubPort[], wanted: SubPort[]): Promise<void> {
  const stillHeirs = intersect(wanted, prior.filter(inherits), (each) => each.port_id);
  await actOnMembers(cloud, trunks, id, {
    action: "remove_subports",
    key: "sub_ports",
    pending: (row) =>
      without(asAsked(row.sub_ports, stillHeirs), wanted, subPortKey).map(({ port_id }) => ({ port_id })),
  });
  await actOnMembers(cloud, trunks, id, {
    action: "add_subports",
    key: "sub_ports",
    pending: (row) => without(wanted, asAsked(row.sub_ports, wanted), subPortKey),
  });
}

const subPorts = part(trunks, {
  fields: {
    admin_state_up: bool("While it is false, Neutron refuses to change the subports or delete the trunk.").whenEmpty({
      omitted: "keeps",
    }),
    sub_port: subPortSet,
  },
  plan(draft) {
    if (!draft.prior && draft.planned("admin_state_up") === undefined) draft.set("admin_state_up", true);
    // An import cannot tell that a subport inherits, so that is only recorded.
    const planned = draft.planned("sub_port");
    if (!isUnconfirmed(draft.privateState, "sub_port") || !isKnown<SubPort[]>(planned)) return;
    if (sameMeaning(subPortSet.spec, asAsked(draft.prior?.sub_port ?? [], planned), planned))
      draft.recordOnly("sub_port");
  },
  createBody: ({ want }) => ({ admin_state_up: want.admin_state_up, sub_ports: want.sub_port }),
  async update({ cloud, id, want, prior, changed, privateState }) {
    const admin_state_up = changed("admin_state_up") ? want.admin_state_up : undefined;
    if (admin_state_up === true) await cloud.update(trunks, id, { admin_state_up });
    const had = isUnconfirmed(privateState, "sub_port") ? asAsked(prior.sub_port, want.sub_port) : prior.sub_port;
    if (changed("sub_port")) await changeSubPorts(cloud, id, had, want.sub_port);
    if (admin_state_up === false) await cloud.update(trunks, id, { admin_state_up });
  },
  read: (row, { known }) => ({
    admin_state_up: row.admin_state_up === true,
    sub_port: asAsked(row.sub_ports, known.sub_port),
  }),
});

export const trunk = restResource("openstack_networking_trunk_v2", trunks, {
  doc: "Carries several networks over one port of a server, as VLANs.",
  usage: neutronUsage("trunk"),
  needs: extension("trunk"),
  fields: {
    name,
    description,
    tenant_id: tenantId,
    port_id: ref(ports, "The parent port, whose traffic is untagged.").required().forceNew(),
  },
  ready: ["ACTIVE", "DOWN"],
  timeouts: { create: "5m", delete: "5m" },
})
  .with(subPorts)
  .with(neutronTags(trunks))
  .findBy([["name"], ["port_id"]]);

export const trunkLookup = lookup(trunk, {
  doc: "Finds one trunk.",
  filters: ["name", "description", "port_id", "admin_state_up", "tags"],
  outputs: ["all_tags"],
  fields: {
    trunk_id: ref(trunks, "Its id.").api("id"),
    status: string("Its status, such as `ACTIVE`."),
    project_id: string("The project that owns it.").auto(),
    sub_port: block("Its subports.", subPort).list().computed().api("sub_ports"),
  },
});
