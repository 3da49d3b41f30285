import { ipAddress } from "../../../kit/addresses.ts";
import { referrers } from "../../../kit/in-use.ts";
import { lookup } from "../../../kit/lookup.ts";
import { part } from "../../../kit/part.ts";
import { restResource } from "../../../kit/rest-resource.ts";
import { between } from "../../../kit/text-fields.ts";
import { writeOnlySecret } from "../../../kit/write-only.ts";
import { type Field, int, ref, string } from "../../../schema/field.ts";
import { NOT_READ } from "../../../schema/values.ts";
import { extension } from "../api.ts";
import { name, tenantId } from "../common.ts";
import { bgpPeers, bgpSpeakers } from "./api.ts";

export const autonomousSystem = (doc: string): Field<number, "required"> =>
  int(doc)
    .check(between(1, 2 ** 32 - 1))
    .required()
    .forceNew();

const authentication = part(bgpPeers, {
  fields: {
    auth_type: string("How the session is authenticated.").oneOf("none", "md5").default("none").forceNew(),
    password: string("The password for `md5`, which the state holds unencrypted.").sensitive(),
    ...writeOnlySecret("password", "The password for `md5`, kept out of plans and state."),
  },
  rules: {
    auth_type: ({ auth_type, password, password_wo }) =>
      auth_type === "none" && Boolean(password || password_wo) && 'must be "md5" for a password to count',
    password: ({ auth_type, password, password_wo }) =>
      auth_type !== "none" && !password && !password_wo && 'or password_wo is required for "md5"',
  },
  createBody: ({ want }) => ({ auth_type: want.auth_type, password: want.password ?? want.password_wo }),
  updateBody: ({ want }) => ({ password: want.password ?? want.password_wo }),
  read: (row) => ({
    auth_type: String(row.auth_type),
    password: NOT_READ,
    password_wo: NOT_READ,
    password_wo_version: NOT_READ,
  }),
});

export const bgpPeer = restResource("openstack_networking_bgp_peer_v2", bgpPeers, {
  doc: "A router that BGP speakers announce routes to. It needs admin.",
  needs: extension("bgp"),
  fields: {
    name,
    tenant_id: tenantId,
    peer_ip: ipAddress("Its address.").required().forceNew(),
    remote_as: autonomousSystem("Its autonomous system."),
  },
  timeouts: { delete: "10m" },
  blockers: ({ cloud, id }) => referrers(cloud, bgpSpeakers, ["peers"], id),
}).with(authentication);

export const bgpPeerLookup = lookup(bgpPeer, {
  doc: "Finds one BGP peer.",
  filters: ["name"],
  outputs: ["auth_type", "peer_ip", "remote_as", "tenant_id"],
  fields: { peer_id: ref(bgpPeers, "Its id.").api("id") },
});
