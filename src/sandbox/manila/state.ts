import type { Owned } from "../cinder/rows.ts";
import { Quotas } from "../core/quotas.ts";
import type { Region } from "../core/service.ts";
import { stableUuid } from "../core/stable-uuid.ts";
import type { Store } from "../core/store.ts";
import type { Table } from "../core/table.ts";
import type { NeutronState } from "../neutron/state.ts";

export interface ShareType {
  readonly id: string;
  readonly name: string;
  readonly hasServers: boolean;
}

export interface ShareNetwork extends Owned {
  readonly neutron_net_id: string | null;
  readonly neutron_subnet_id: string | null;
  readonly security_services: readonly string[];
  /** These are copied from Neutron when the share server is made. */
  readonly network_type?: string;
  readonly segmentation_id?: number | null;
  readonly cidr?: string;
  readonly ip_version?: number;
  readonly share_server_id: string | null;
  readonly addresses: readonly string[];
}

export interface SecurityService extends Owned {
  readonly type: string;
}

export interface Share extends Owned {
  readonly size: number;
  readonly share_proto: string;
  readonly share_type: string;
  readonly share_type_name: string;
  /** The gigabytes that an extension holds of the quota while it runs. */
  readonly growth?: number | null;
  readonly is_public: boolean;
  readonly snapshot_id: string | null;
  readonly share_network_id: string | null;
  readonly share_server_id: string | null;
  readonly availability_zone: string | null;
  readonly export_locations: readonly { id: string; path: string; preferred: boolean }[];
}

export interface Snapshot extends Owned {
  readonly share_id: string;
  readonly size: number;
  readonly share_size: number;
  readonly share_proto: string;
}

export interface AccessRule {
  readonly id: string;
  readonly share_id: string;
  readonly access_type: string;
  readonly access_to: string;
  readonly access_level: string;
  readonly access_key: string | null;
  readonly metadata: Readonly<Record<string, string>>;
  readonly state: string;
}

/** Why something failed after its request was accepted. */
interface Message extends Owned {
  readonly resource_id: string;
  readonly user_message: string;
}

/** The shared file systems of one region. */
export class ManilaState {
  readonly store: Store;
  readonly quotas: Quotas;
  readonly network: NeutronState;
  /** The first is the default. */
  readonly types: readonly ShareType[];
  /** The first is the default. */
  readonly zones: readonly { id: string; name: string }[];
  readonly shareNetworks: Table<ShareNetwork, "service">;
  readonly securityServices: Table<SecurityService>;
  readonly shares: Table<Share, "share_network_id">;
  readonly snapshots: Table<Snapshot, "share_id">;
  readonly rules: Table<AccessRule, "share_id">;
  readonly messages: Table<Message>;

  constructor(region: Region, network: NeutronState) {
    const { store, seed } = region;
    this.store = store;
    this.quotas = new Quotas(region, "share");
    this.network = network;
    this.zones = seed.availability_zones.map(({ name }) => ({ id: stableUuid(`share zone ${name}`), name }));
    this.types = seed.share_types.map(({ name, share_servers }) => ({
      id: stableUuid(`share type ${name}`),
      name,
      hasServers: share_servers,
    }));
    this.shareNetworks = store.table("share_networks", { service: (row: ShareNetwork) => row.security_services });
    this.securityServices = store.table<SecurityService>("security_services", {});
    this.shares = store.table("shares", { share_network_id: (row: Share) => [row.share_network_id] });
    this.snapshots = store.table("share_snapshots", { share_id: (row: Snapshot) => [row.share_id] });
    this.rules = store.table("share_access_rules", { share_id: (row: AccessRule) => [row.share_id] });
    this.messages = store.table<Message>("share_messages", {});
  }
}
