import * as v from "valibot";
import type { Cloud } from "../../cloud/cloud.ts";
import { CloudError } from "../../cloud/errors.ts";
import type { Row } from "../../cloud/rest/collection.ts";
import { covers, ipAddress } from "../../kit/addresses.ts";
import { lookup } from "../../kit/lookup.ts";
import { part } from "../../kit/part.ts";
import { requirement } from "../../kit/prerequisites.ts";
import { restResource } from "../../kit/rest-resource.ts";
import { onlyMatch } from "../../kit/search.ts";
import { lowerCase } from "../../kit/text-fields.ts";
import { valueSpecs } from "../../kit/value-specs.ts";
import { plainRegion } from "../../schema/definition.ts";
import { ref, string } from "../../schema/field.ts";
import { privateEntry } from "../../schema/private-state.ts";
import { NOT_READ } from "../../schema/values.ts";
import { extension, floatingIps, networks, ports, subnets } from "./api.ts";
import { description, dnsDomain, neutronTimeouts, onFirstFreeSubnet, tenantId } from "./common.ts";
import { bindFloatingIp, onceRouted } from "./floating-ip-binding.ts";
import { neutronTags } from "./tags.ts";
import { neutronUsage } from "./usage.ts";

async function findPool(cloud: Cloud, pool: string): Promise<string> {
  const query = { "router:external": true };
  const isExternal = (row: Row): boolean => row["router:external"] === true;
  const matches = await cloud.named(
    networks,
    pool,
    query,
    (row) => isExternal(row) && [row.name, row.id].includes(pool),
  );
  const others = async (): Promise<Row[]> => (await cloud.list(networks, query)).filter(isExternal);
  return (await onlyMatch("external network", matches, { pool }, others)).id;
}

/** The id and current name of the pool, so that renaming the network does not replace the floating IP. */
const poolNames = privateEntry("pool", v.array(v.string()));

const address = ipAddress("The floating address. Only an administrator can choose it.")
  .api("floating_ip_address")
  .auto()
  .forceNew();

const origin = part(floatingIps, {
  fields: {
    pool: string("The name or id of the external network to take it from.").required().env("OS_POOL_NAME").forceNew(),
    subnet_id: ref(subnets, "The subnet to take it from.").auto().whenEmpty({ stored: "null" }),
    subnet_ids: ref(subnets, "Subnets to try in turn when it is created.").list().conflicts("subnet_id"),
  },
  uses: { address },
  plan(draft) {
    const { pool } = draft.config;
    if (draft.prior && typeof pool === "string" && poolNames.get(draft.privateState)?.includes(pool))
      draft.keep("pool");
    if (draft.prior?.subnet_id && draft.changed("subnet_id")) draft.replace("subnet_id");
  },
  createBody: async ({ cloud, want }) => ({
    floating_network_id: await findPool(cloud, want.pool),
    subnet_id: want.subnet_id,
  }),
  async update({ cloud, want, prior, changed }) {
    const subnet = changed("subnet_id") && want.subnet_id ? await cloud.get(subnets, want.subnet_id) : undefined;
    if (subnet && !covers(subnet.cidr, prior.address ?? "")) {
      throw new CloudError(
        `The address ${prior.address} is not in the subnet ${subnet.id}, and cannot move. Replace the floating IP.`,
      );
    }
  },
  async read({ floating_network_id: networkId }, { cloud, known, privateState }) {
    const poolName = (await cloud.nameOf(networks, networkId)) || networkId;
    poolNames.set(privateState, [networkId, poolName]);
    return { pool: known.pool ?? poolName, subnet_id: NOT_READ, subnet_ids: NOT_READ };
  },
});

const binding = part(floatingIps, {
  fields: {
    port_id: ref(ports, "The port that it leads to. Omitting it leaves any association alone.").auto(),
    fixed_ip: ipAddress("Which of the port's addresses it leads to.").api("fixed_ip_address").auto().follows("port_id"),
  },
  createBody: ({ want }) => ({ port_id: want.port_id, fixed_ip_address: want.fixed_ip }),
  async update({ cloud, id, want, prior }) {
    const portId = want.port_id ?? prior.port_id;
    if (!portId) throw new CloudError("fixed_ip needs a port: set port_id.");
    await bindFloatingIp(cloud, id, portId, want.fixed_ip);
  },
  read: (row) => ({ port_id: row.port_id, fixed_ip: row.fixed_ip_address }),
});

const note = part(floatingIps, {
  fields: { description },
  createBody: ({ want }) => ({ description: want.description }),
  // Every update binds it anew, and Neutron cannot choose among a port's addresses.
  updateBody: ({ want }, { port_id, fixed_ip_address }) => ({
    description: want.description ?? "",
    ...(port_id ? { port_id, fixed_ip_address } : {}),
  }),
  read: (row) => ({ description: row.description }),
});

export const floatingIp = restResource("openstack_networking_floatingip_v2", floatingIps, {
  doc: "An address on an external network that can lead to a port.",
  usage: neutronUsage("floatingip"),
  prerequisites: ({ pool }) =>
    requirement(["networking_network_v2", "networking_rbac_policy_v2"], findPool)("pool", pool),
  fields: {
    address,
    tenant_id: tenantId,
    dns_name: string("The host name to publish it under.")
      .needs(extension("dns-integration"))
      .canonical(lowerCase)
      .auto()
      .forceNew(),
    dns_domain: dnsDomain.forceNew(),
  },
  ready: ["ACTIVE", "DOWN"],
  timeouts: neutronTimeouts,
})
  .with(origin)
  .with(note)
  .with(binding)
  .with(neutronTags(floatingIps))
  .with(valueSpecs)
  .override((base) => ({
    create: (op) =>
      onFirstFreeSubnet(op.want.subnet_ids, (tried) => {
        const subnet_id = tried ?? op.want.subnet_id;
        op.record({ subnet_id });
        return onceRouted(op.cloud, () => base.create({ ...op, want: { ...op.want, subnet_id } }));
      }),
  }))
  .findBy([["address"], ["description"], ["port_id"]]);

export const floatingIpLookup = lookup(floatingIp, {
  doc: "Finds one floating IP.",
  filters: ["address", "description", "tenant_id", "port_id", "fixed_ip", "tags"],
  outputs: ["dns_name", "dns_domain", "all_tags"],
  fields: {
    region: plainRegion,
    pool: string("The name or id of its external network. Left out, it gives the id.").providerOnly(),
    status: string("Its status, such as `ACTIVE`."),
  },
  async refine(rows, { cloud, want: { pool } }) {
    if (!pool || rows.length === 0) return rows;
    const networkId = rows.some((row) => row.floating_network_id === pool) ? pool : await findPool(cloud, pool);
    return rows.filter((row) => row.floating_network_id === networkId);
  },
  read: (row) => ({ pool: row.floating_network_id }),
});
