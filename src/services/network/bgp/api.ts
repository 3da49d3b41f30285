import * as v from "valibot";
import { tokenIn } from "../../../cloud/recovery/token.ts";
import { type ChildCollection, type Collection, childOf } from "../../../cloud/rest/collection.ts";
import { row, texts } from "../../../cloud/rest/shapes.ts";
import { neutron, projectless } from "../api.ts";

/** These have no description. */
const named = { token: tokenIn("name") };

export const bgpPeers = neutron("BGP peer", "bgp_peer", row({}), [], named);

export const bgpSpeakers = neutron(
  "BGP speaker",
  "bgp_speaker",
  row({ networks: v.optional(texts, []), peers: v.optional(texts, []) }),
  [],
  named,
);

export const bgpVpns = { ...neutron("BGP VPN", "bgpvpn", row({}), [], named), path: ["bgpvpn", "bgpvpns"] };

export function associationsWith(kind: "network" | "router" | "port"): ChildCollection {
  const recovery = { parents: [`${kind}_id`], key: [`${kind}_id`], unique: true };
  const associations: Collection = projectless(`BGP VPN ${kind} association`, `${kind}_association`, recovery);
  return childOf(bgpVpns, "bgpvpn_id", associations);
}
