import { testCloud, uniqueName } from "../../support/cloud.ts";

export const SHARE = "sharedfilesystem_share_v2";
export const ACCESS = "sharedfilesystem_share_access_v2";
export const SHARE_NETWORK = "sharedfilesystem_sharenetwork_v2";
export const SERVICE = "sharedfilesystem_securityservice_v2";

export const manila = (await testCloud()).http("share");
export const refusal = (status, name, message) => ({ status, body: { [name]: { code: status, message } } });

export const shareConfig = (extra = {}) => ({
  name: uniqueName(),
  share_proto: "NFS",
  size: 1,
  share_type: "serverless",
  ...extra,
});
export const ruleConfig = (share_id, extra = {}) => ({
  share_id,
  access_type: "ip",
  access_to: "10.0.0.7",
  access_level: "rw",
  ...extra,
});

export async function networkConfig(d) {
  const network_id = (await d.create("networking_network_v2", {})).id;
  const subnet = await d.create("networking_subnet_v2", { network_id, cidr: "10.0.0.0/24" });
  return { neutron_net_id: network_id, neutron_subnet_id: subnet.id };
}
