// The order in which Neutron needs a stack's objects, where no reference between them states it.
import type { DependencyGraph, GraphNode } from "../../schema/kind.ts";
import { floatingIps, networks, routers, subnets } from "./api.ts";

export const ROUTER_INTERFACE = { name: "router interface" } as const;

const is =
  ({ name }: { readonly name: string }) =>
  (node: GraphNode): boolean =>
    node.kind.kind === name;

/** An object that refers to a network but to none of its subnets lets Neutron choose one, so it waits for all. */
function waitForSubnets<N extends GraphNode>({ nodes, references, addDependencies }: DependencyGraph<N>): void {
  const subnetsOf = indexBy(nodes.filter(is(subnets)), references);
  for (const node of nodes.filter((each) => !is(subnets)(each))) {
    const withChosenSubnet = new Set(references(node).filter(is(subnets)).flatMap(references));
    for (const network of references(node).filter(is(networks))) {
      if (!withChosenSubnet.has(network)) addDependencies(node, subnetsOf(network));
    }
  }
}

/** A floating IP can be bound to a port only once a router has an interface on the port's subnet. */
function waitForRouterInterfaces<N extends GraphNode>(graph: DependencyGraph<N>): void {
  const { nodes, references, withDependencies, addDependencies } = graph;
  const subnetsUsedBy = (node: N): N[] => withDependencies(node, is(routers)).filter(is(subnets));
  const interfaces = nodes.filter(is(ROUTER_INTERFACE));
  const interfacesOn = indexBy(interfaces, subnetsUsedBy);
  const onUndeclaredSubnets = interfaces.filter((each) => subnetsUsedBy(each).length === 0);
  for (const address of nodes.filter((each) => is(floatingIps)(each) && "port_id" in each.args)) {
    const used = references(address).flatMap(subnetsUsedBy);
    const serving = used.flatMap(interfacesOn);
    // Where ids are given as text, the subnet is not known, so it waits for each interface that might serve it.
    addDependencies(address, used.length === 0 ? interfaces : serving.length > 0 ? serving : onUndeclaredSubnets);
  }
}

/** Gives a function that finds the nodes that have a key. */
function indexBy<N>(nodes: readonly N[], keysOf: (node: N) => N[]): (key: N) => N[] {
  const index = new Map<N, Set<N>>();
  for (const node of nodes) for (const key of keysOf(node)) index.set(key, (index.get(key) ?? new Set<N>()).add(node));
  return (key) => [...(index.get(key) ?? [])];
}

export function addImplicitDependencies<N extends GraphNode>(graph: DependencyGraph<N>): void {
  waitForSubnets(graph);
  waitForRouterInterfaces(graph);
}
