import { ipAddress, ipVersionOf } from "../../../../kit/addresses.ts";
import { apiVersion } from "../../../../kit/features.ts";
import { lowerCase } from "../../../../kit/text-fields.ts";
import { block, bool, type Field, ref, string } from "../../../../schema/field.ts";
import type { State } from "../../../../schema/inferred.ts";
import { networks, ports } from "../../../network/api.ts";

function fixedIp(version: 4 | 6): Field<string, "auto"> {
  return ipAddress(`Its IPv${version} address. The network picks one unless it is given.`)
    .check((text) => (ipVersionOf(text) === version ? undefined : `must be an IPv${version} address`))
    .auto();
}

const blockFields = {
  uuid: ref(networks, "The network's id.").auto(),
  name: string("The network's name. `port` and `uuid` take precedence.").auto(),
  port: ref(ports, "A ready-made port to attach. Otherwise, the port that Nova made.").auto(),
  fixed_ip_v4: fixedIp(4),
  fixed_ip_v6: fixedIp(6),
  mac: string("Its MAC address.").computed(),
  access_network: bool("Takes `access_ip_v4` and `access_ip_v6` from this NIC.").default(false),
};
export type Block = State<typeof blockFields>;

export const ADDRESS_FIELDS = [
  { field: "fixed_ip_v4", access: "access_ip_v4", version: 4 },
  { field: "fixed_ip_v6", access: "access_ip_v6", version: 6 },
] as const;

const ACCESS = "of the block marked `access_network`, else of the first that has one, else the server's own.";

export const nicFields = {
  network: block(
    "A NIC, by `uuid`, `name` or `port`. Adding a block attaches its NIC in place. Removing or changing one replaces the server, unless it names a ready-made `port` or `update_nics_in_place` is true. With no block at all, the server keeps the NICs that it has.",
    blockFields,
  )
    .list()
    .auto()
    .forceNewUpstream(),
  network_mode: string("`auto` lets the cloud find or make a network; `none` starts the server with no NIC.")
    .canonical(lowerCase)
    .oneOfAnyCase("auto", "none")
    .needs(apiVersion("compute", "2.37"))
    .conflicts("network")
    .forceNew(),
  update_nics_in_place: bool(
    "Keeps the server when a `network` block is removed, or gets another network or address. " +
      "The old network and subnet must then outlive that apply, since the engine deletes before it updates.",
  ),
  access_ip_v4: string(`The IPv4 address ${ACCESS}`).computed(),
  access_ip_v6: string(`The IPv6 address ${ACCESS}`).computed(),
};
export type NicFields = typeof nicFields;

export const groupFields = {
  security_groups: string(
    "Security groups, by name or id. The ports that Nova makes get exactly these: `[]` leaves them none, and omitting it keeps what they have. A ready-made `port` keeps its own groups, and gains those that no port of the server has.",
  )
    .set()
    .auto()
    .whenEmpty({ zero: "value" })
    .follows("network"),
};
export type GroupFields = typeof groupFields;
