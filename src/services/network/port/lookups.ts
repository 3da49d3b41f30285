import { crc32 } from "node:zlib";
import { idList } from "../../../kit/id-list.ts";
import { lookup } from "../../../kit/lookup.ts";
import { dataSource, plainRegion } from "../../../schema/definition.ts";
import { string } from "../../../schema/field.ts";
import { sorting, sortQuery } from "../common.ts";
import { dhcpOption, dhcpOptionsOf } from "./dhcp-options.ts";
import { filterFields, filters, findPorts, ownFilters, portId, query, refine } from "./filter.ts";
import { port } from "./index.ts";
import { byId, portListing, readListing } from "./listing.ts";

export const portLookup = lookup(port, {
  doc: "Finds one port.",
  filters,
  outputs: [
    "allowed_address_pairs",
    "all_fixed_ips",
    "all_security_group_ids",
    "all_tags",
    "binding",
    "dns_assignment",
  ],
  fields: { region: plainRegion, ...ownFilters, port_id: portId, extra_dhcp_option: dhcpOption.list().computed() },
  query,
  refine,
  read: (row) => ({ extra_dhcp_option: dhcpOptionsOf(row) }),
});

export const portIds = idList("openstack_networking_port_ids_v2", port, {
  doc: "Lists the ids of the ports that match.",
  filters,
  fields: { region: plainRegion, ...ownFilters, ...sorting },
  separator: "",
  query: (want) => ({ ...query(want), ...sortQuery(want) }),
  refine,
});

export const portList = dataSource("openstack_networking_ports_v2", {
  doc: "Lists the ports that match, with all their attributes. They are in the order of their ids, or of `sort_key`.",
  fields: {
    ...filterFields,
    ...sorting,
    ids: string("The ids of the matches, in the order of `ports`.").list().computed(),
    ports: portListing,
  },
  async read(op) {
    const order = sortQuery(op.want);
    const found = await findPorts(op.cloud, op.want, order);
    const rows = order.sort_key ? found : byId(found);
    const ids = rows.map((row) => row.id);
    return { ...op.want, id: String(crc32(ids.join())), ids, ports: await readListing(rows, op) };
  },
});
