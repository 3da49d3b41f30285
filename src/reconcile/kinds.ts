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

interface Traits<N extends string> {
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

export const network = kind("network", networkResource);
export const subnet = kind("subnet", subnetResource);
export const securityGroup = kind("security group", securityGroupResource);
export const securityGroupRule = kind("security group rule", securityGroupRuleResource);
export const router = kind("router", routerResource);
export const routerInterface = kind("router interface", routerInterfaceResource);
export const port = kind("port", portResource, {
  addresses: "all_fixed_ips",
  emptiedBy: { security_group_ids: "no_security_groups", fixed_ip: "no_fixed_ip" },
});
export const floatingIp = kind("floating IP", floatingIpResource, { addresses: "address" });
export const keyPair = kind("key pair", keypair);
export const serverGroup = kind("server group", serverGroupResource);
export const server = kind("server", instance, { concealed: ["user_data", "personality"] });
export const volume = kind("volume", volumeResource);
export const volumeAttachment = kind("volume attachment", volumeAttach);
export const loadBalancer = kind("load balancer", loadBalancerResource, { addresses: "vip_address" });
export const listener = kind("listener", listenerResource);
export const pool = kind("pool", poolResource);
export const member = kind("member", memberResource);
export const monitor = kind("health monitor", monitorResource);
export const l7Policy = kind("L7 policy", l7PolicyResource);
export const l7Rule = kind("L7 rule", l7RuleResource);
