import type { Resource } from "../schema/definition.ts";
import type { Name } from "../schema/inferred.ts";
import type { Fields } from "../schema/spec.ts";
import { keypair } from "../services/compute/keypair.ts";
import { instance } from "../services/compute/server/instance.ts";
import { serverGroup as serverGroupResource } from "../services/compute/server-group.ts";
import { volumeAttach } from "../services/compute/volume-attach.ts";
import { loadBalancer as loadBalancerResource } from "../services/load-balancer/load-balancer.ts";
import { member as memberResource } from "../services/load-balancer/member.ts";
import { pool as poolResource } from "../services/load-balancer/pool.ts";
import { l7Policy as l7PolicyResource } from "../services/load-balancer/traffic/l7-policy.ts";
import { l7Rule as l7RuleResource } from "../services/load-balancer/traffic/l7-rule.ts";
import { listener as listenerResource } from "../services/load-balancer/traffic/listener.ts";
import { monitor as monitorResource } from "../services/load-balancer/traffic/monitor.ts";
import { floatingIp as floatingIpResource } from "../services/network/floating-ip.ts";
import { network as networkResource } from "../services/network/network.ts";
import { port as portResource } from "../services/network/port/index.ts";
import { router as routerResource } from "../services/network/router/index.ts";
import { routerInterface as routerInterfaceResource } from "../services/network/router-interface.ts";
import { securityGroup as securityGroupResource } from "../services/network/security-group.ts";
import { securityGroupRule as securityGroupRuleResource } from "../services/network/security-group-rule.ts";
import { subnet as subnetResource } from "../services/network/subnet.ts";
import { volume as volumeResource } from "../services/volume/volume.ts";
import { inDescription, inMetadata, inTags, type MarkPlace } from "./marks.ts";

interface Traits<N extends string> {
  /** Where it carries its stack's mark. With neither this nor `parents`, the stack keeps a record of it. */
  readonly mark?: MarkPlace;
  /** It has no place for a mark, and belongs to the stack of any of these. */
  readonly parents?: readonly N[];
  /** The cloud allows one object for each key, so two stacks cannot each have their own. */
  readonly unique?: boolean;
  /** It is deleted once it is no longer declared, if this parent still is. A new parent may come with some. */
  readonly prunedIn?: N;
  /** Its id is a name that a user chose. A record of it also holds these, to tell it from a namesake. */
  readonly namedPerUser?: { readonly user: N; readonly content: N };
  /** The attribute that holds the addresses at which it fronts a service. */
  readonly addresses?: N;
  /** Lists that the provider takes for unset when they are empty, each with the flag that asks for none. */
  readonly emptiedBy?: Readonly<Partial<Record<N, N>>>;
  /** Arguments that the provider does not mark as sensitive, but in which people put tokens and keys. */
  readonly concealed?: readonly N[];
}

/** A resource that a stack can hold. `kind` is what `ref` fields call it. */
export interface Kind<K extends string = string, F extends Fields = Fields> extends Traits<string> {
  readonly kind: K;
  readonly resource: Resource<F>;
}

function kind<K extends string, F extends Fields>(
  name: K,
  resource: Resource<F>,
  traits: Traits<Name<NoInfer<F>>> = {},
): Kind<K, F> {
  return { kind: name, resource, ...traits };
}

const tagged = { mark: inTags };

export const network = kind("network", networkResource, tagged);
export const subnet = kind("subnet", subnetResource, tagged);
export const securityGroup = kind("security group", securityGroupResource, tagged);
export const securityGroupRule = kind("security group rule", securityGroupRuleResource, {
  mark: inDescription,
  unique: true,
  prunedIn: "security_group_id",
});
export const router = kind("router", routerResource, tagged);
export const routerInterface = kind("router interface", routerInterfaceResource, {
  parents: ["router_id", "subnet_id", "port_id"],
});
export const port = kind("port", portResource, {
  ...tagged,
  addresses: "all_fixed_ips",
  emptiedBy: { security_group_ids: "no_security_groups", fixed_ip: "no_fixed_ip" },
});
export const floatingIp = kind("floating IP", floatingIpResource, { ...tagged, addresses: "address" });
export const keyPair = kind("key pair", keypair, {
  unique: true,
  namedPerUser: { user: "user_id", content: "fingerprint" },
});
export const serverGroup = kind("server group", serverGroupResource);
export const server = kind("server", instance, { mark: inMetadata, concealed: ["user_data", "personality"] });
export const volume = kind("volume", volumeResource, { mark: inMetadata });
export const volumeAttachment = kind("volume attachment", volumeAttach, { parents: ["instance_id", "volume_id"] });
export const loadBalancer = kind("load balancer", loadBalancerResource, { ...tagged, addresses: "vip_address" });
export const listener = kind("listener", listenerResource, tagged);
export const pool = kind("pool", poolResource, tagged);
export const member = kind("member", memberResource, { ...tagged, unique: true });
export const monitor = kind("health monitor", monitorResource, { parents: ["pool_id"] });
export const l7Policy = kind("L7 policy", l7PolicyResource, { parents: ["listener_id"] });
export const l7Rule = kind("L7 rule", l7RuleResource, { parents: ["l7policy_id"] });
