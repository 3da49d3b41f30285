import { volume as volumeResource } from "../resources/blockstorage/volume.ts";
import { volumeAttach } from "../resources/blockstorage/volume-attach.ts";
import { keypair } from "../resources/compute/keypair.ts";
import { serverGroup as serverGroupResource } from "../resources/compute/server-group.ts";
import { loadBalancer as loadBalancerResource } from "../resources/load-balancers/load-balancer.ts";
import { member as memberResource } from "../resources/load-balancers/member.ts";
import { pool as poolResource } from "../resources/load-balancers/pool.ts";
import { l7Policy as l7PolicyResource } from "../resources/load-balancers/traffic/l7-policy.ts";
import { l7Rule as l7RuleResource } from "../resources/load-balancers/traffic/l7-rule.ts";
import { listener as listenerResource } from "../resources/load-balancers/traffic/listener.ts";
import { monitor as monitorResource } from "../resources/load-balancers/traffic/monitor.ts";
import { floatingIp as floatingIpResource } from "../resources/networking/floating-ip.ts";
import { network as networkResource } from "../resources/networking/network.ts";
import { port as portResource } from "../resources/networking/port/index.ts";
import { router as routerResource } from "../resources/networking/router/index.ts";
import { routerInterface as routerInterfaceResource } from "../resources/networking/router-interface.ts";
import { securityGroup as securityGroupResource } from "../resources/networking/security-group.ts";
import { securityGroupRule as securityGroupRuleResource } from "../resources/networking/security-group-rule.ts";
import { subnet as subnetResource } from "../resources/networking/subnet.ts";
import { instance } from "../resources/servers/instance.ts";
import type { Resource } from "../schema/definition.ts";
import type { Fields } from "../schema/field.ts";
import type { Name } from "../schema/inferred.ts";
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
