import { randomUUID } from "node:crypto";
import type { Quotas } from "../core/quotas.ts";
import type { BaseCall } from "../core/router.ts";
import type { Caller } from "../core/service.ts";
import type { Store } from "../core/store.ts";
import type { Indexes, Table } from "../core/table.ts";
import { now } from "../core/time.ts";
import { isRouterInterface } from "./device-owners.ts";
import { notFound } from "./errors.ts";
import { ruleKey } from "./protocols.ts";
import type * as rows from "./rows.ts";

/** What every Neutron function works with. Another service calls them with its own caller, or an elevated one. */
export interface Context {
  db: NeutronState;
  caller: Caller;
}

export type Call = BaseCall & Context;

export function elevated({ db, caller }: Context): Context {
  return { db, caller: { ...caller, admin: true } };
}

export function owns(caller: Caller, row: rows.Standard): boolean {
  return caller.admin || row.project_id === caller.projectId;
}

interface StandardTableOptions<R, I extends string> {
  /** The error type, and its message with % for the id. */
  missing: [type: string, message: string];
  indexes: Indexes<R, I>;
  /** Whether a project that does not own the row sees it. */
  sharedWith?(row: R, caller: Caller): boolean;
}

type StandardIndex = "name" | "tags" | "project_id";

/** A table with Neutron's standard attributes and its rules of visibility. */
export class StandardTable<R extends rows.Standard, I extends string = never> {
  readonly name: string;
  readonly rows: Table<R, I | StandardIndex>;
  readonly #options: StandardTableOptions<R, I>;

  constructor(store: Store, name: string, options: NoInfer<StandardTableOptions<R, I>>) {
    const byName = (row: R): string[] => ("name" in row ? [String(row.name).toLowerCase()] : []);
    const byTag = (row: R): string[] => row.tags.map((tag) => tag.toLowerCase());
    this.name = name;
    const standard = { name: byName, tags: byTag, project_id: (row: R): string[] => [row.project_id.toLowerCase()] };
    this.rows = store.table<R, I | StandardIndex>(name, { ...options.indexes, ...standard });
    this.#options = options;
  }

  visible(caller: Caller, row: R): boolean {
    return owns(caller, row) || Boolean(this.#options.sharedWith?.(row, caller));
  }

  /** Throws the service's 404 if the row is missing, or hidden from the caller if one is given. */
  find(id: string, caller?: Caller): R {
    const row = this.rows.get(id);
    if (row && (!caller || this.visible(caller, row))) return row;
    throw this.missing(id);
  }

  missing(id: string): Error {
    const [type, message] = this.#options.missing;
    return notFound(type, message.split("%").join(id));
  }

  add(values: Omit<R, keyof rows.Standard> & Partial<rows.Standard> & { project_id: string }): R {
    const standard = { id: randomUUID(), description: "", tags: [], created_at: now(), updated_at: now() };
    return this.rows.insert({ ...standard, revision_number: 0, ...values } as rows.Standard as R);
  }

  /** Writes the values and raises the revision. */
  change(id: string, values: Partial<R> = {}): R {
    return this.rows.update(id, { ...values, updated_at: now(), revision_number: this.find(id).revision_number + 1 });
  }
}

export function segmentKey(
  segment: Pick<rows.Segment, "network_type" | "physical_network" | "segmentation_id">,
): string {
  return `${segment.network_type} ${segment.physical_network} ${segment.segmentation_id}`;
}

const qos = (row: { qos_policy_id: string | null }): (string | null)[] => [row.qos_policy_id];
const parent = (row: rows.Child): string[] => [row.parent_id];

/** The networking objects of one region. An index named after an attribute also serves that list filter. */
export class NeutronState {
  readonly store: Store;
  /** Where each search for a free number resumes, so that it does not start from the beginning. */
  readonly cursors: Map<string, string>;
  /** Unset while the region is seeded, because a seed may hold more than its quota allows. */
  quotas: Quotas | undefined;
  readonly networks: StandardTable<rows.Network, "qos">;
  readonly segments: StandardTable<rows.Segment, "network_id" | "key">;
  readonly subnets: StandardTable<rows.Subnet, "network_id" | "subnetpool_id" | "segment_id">;
  readonly ports: StandardTable<
    rows.Port,
    "network_id" | "device_id" | "security_groups" | "subnet" | "routedSubnet" | "address" | "mac" | "qos"
  >;
  readonly routers: StandardTable<rows.Router, "qos">;
  readonly floatingIps: StandardTable<rows.FloatingIp, "port_id" | "router_id" | "floating_ip_address" | "qos">;
  readonly groups: StandardTable<rows.SecurityGroup>;
  readonly rules: StandardTable<rows.Rule, "security_group_id" | "remote_group_id" | "remote_address_group_id" | "key">;
  readonly policies: StandardTable<rows.QosPolicy, "defaultOf">;
  readonly qosRules: Record<rows.QosRuleType, StandardTable<rows.QosRule, "parent_id">>;
  readonly forwardings: StandardTable<rows.PortForwarding, "parent_id" | "internal_port_id">;
  readonly trunks: StandardTable<rows.Trunk, "port_id" | "subPort">;
  readonly subnetPools: StandardTable<rows.SubnetPool>;
  readonly addressGroups: StandardTable<rows.AddressGroup>;

  constructor(store: Store) {
    this.store = store;
    this.cursors = store.map("address_cursors");
    this.networks = new StandardTable(store, "networks", {
      missing: ["NetworkNotFound", "Network % could not be found."],
      indexes: { qos },
      sharedWith: (network) => network.shared || network["router:external"],
    });
    this.segments = new StandardTable(store, "segments", {
      missing: ["SegmentNotFound", "Segment % could not be found."],
      indexes: { network_id: (segment) => [segment.network_id], key: (segment) => [segmentKey(segment)] },
    });
    this.subnets = new StandardTable(store, "subnets", {
      missing: ["SubnetNotFound", "Subnet % could not be found."],
      indexes: {
        network_id: (subnet) => [subnet.network_id],
        subnetpool_id: (subnet) => [subnet.subnetpool_id],
        segment_id: (subnet) => [subnet.segment_id],
      },
      sharedWith: (subnet, caller) => this.networks.visible(caller, this.networks.find(subnet.network_id)),
    });
    this.ports = new StandardTable(store, "ports", {
      missing: ["PortNotFound", "Port % could not be found."],
      indexes: {
        network_id: (port) => [port.network_id],
        device_id: (port) => [port.device_id.toLowerCase()],
        security_groups: (port) => port.security_groups,
        subnet: (port) => port.fixed_ips.map((ip) => ip.subnet_id),
        routedSubnet: (port) => (isRouterInterface(port) ? port.fixed_ips.map((ip) => ip.subnet_id) : []),
        address: (port) => port.fixed_ips.map((ip) => `${ip.subnet_id} ${ip.ip_address}`),
        mac: (port) => [`${port.network_id} ${port.mac_address.toLowerCase()}`],
        qos,
      },
      sharedWith: (port, caller) => owns(caller, this.networks.find(port.network_id)),
    });
    this.routers = new StandardTable(store, "routers", {
      missing: ["RouterNotFound", "Router % could not be found"],
      indexes: { qos: (router) => (router.gateway ? qos(router.gateway) : []) },
    });
    this.floatingIps = new StandardTable(store, "floatingips", {
      missing: ["FloatingIPNotFound", "Floating IP % could not be found"],
      indexes: {
        port_id: (ip) => [ip.port_id],
        router_id: (ip) => [ip.router_id],
        floating_ip_address: (ip) => [ip.floating_ip_address],
        qos,
      },
    });
    this.groups = new StandardTable(store, "security_groups", {
      missing: ["SecurityGroupNotFound", "Security group % does not exist"],
      indexes: {},
    });
    this.rules = new StandardTable(store, "security_group_rules", {
      missing: ["SecurityGroupRuleNotFound", "Security group rule % does not exist"],
      indexes: {
        security_group_id: (rule) => [rule.security_group_id],
        remote_group_id: (rule) => [rule.remote_group_id],
        remote_address_group_id: (rule) => [rule.remote_address_group_id],
        key: (rule) => [ruleKey(rule)],
      },
      sharedWith: (rule, caller) => owns(caller, this.groups.find(rule.security_group_id)),
    });
    this.policies = new StandardTable(store, "policies", {
      missing: ["QosPolicyNotFound", "QoS policy % could not be found."],
      indexes: { defaultOf: (policy) => (policy.is_default ? [policy.project_id] : []) },
      sharedWith: (policy) => policy.shared,
    });
    const qosRules = (type: rows.QosRuleType): StandardTable<rows.QosRule, "parent_id"> =>
      new StandardTable(store, `${type}_rules`, {
        missing: ["QosRuleNotFound", "QoS rule % could not be found."],
        indexes: { parent_id: parent },
        sharedWith: (rule) => this.policies.find(rule.parent_id).shared,
      });
    this.qosRules = {
      bandwidth_limit: qosRules("bandwidth_limit"),
      dscp_marking: qosRules("dscp_marking"),
      minimum_bandwidth: qosRules("minimum_bandwidth"),
    };
    this.forwardings = new StandardTable(store, "port_forwardings", {
      missing: ["PortForwardingNotFound", "Port Forwarding % could not be found."],
      indexes: { parent_id: parent, internal_port_id: (forwarding) => [forwarding.internal_port_id] },
    });
    this.trunks = new StandardTable(store, "trunks", {
      missing: ["TrunkNotFound", "Trunk % could not be found."],
      indexes: { port_id: (trunk) => [trunk.port_id], subPort: (trunk) => trunk.sub_ports.map((each) => each.port_id) },
    });
    this.subnetPools = new StandardTable(store, "subnetpools", {
      missing: ["SubnetPoolNotFound", "Subnet pool % could not be found."],
      indexes: {},
      sharedWith: (pool) => pool.shared,
    });
    this.addressGroups = new StandardTable(store, "address_groups", {
      missing: ["AddressGroupNotFound", "Address group % could not be found."],
      indexes: {},
    });
  }
}
