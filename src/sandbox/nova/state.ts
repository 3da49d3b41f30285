import type { CinderState } from "../cinder/state.ts";
import type { Json } from "../core/json.ts";
import { Quotas } from "../core/quotas.ts";
import type { Seed } from "../core/seed.ts";
import type { Region } from "../core/service.ts";
import type { Store } from "../core/store.ts";
import type { Table } from "../core/table.ts";
import type { GlanceState } from "../glance/state.ts";
import type { NeutronState } from "../neutron/state.ts";

export interface Flavor {
  id: string;
  name: string;
  vcpus: number;
  ram: number;
  disk: number;
  swap: number;
  ephemeral: number;
  rxtx_factor: number;
  is_public: boolean;
  description: string | null;
  extra_specs: Record<string, string>;
}

export interface Keypair {
  /** The user's id and the name. */
  id: string;
  serial: number;
  name: string;
  user_id: string;
  type: string;
  public_key: string;
  fingerprint: string;
  created_at: string;
}

export interface ServerGroup {
  id: string;
  name: string;
  project_id: string;
  user_id: string;
  policy: string;
  rules: { max_server_per_host?: number };
}

/** A volume in a server's block device mapping. */
export interface Disk {
  id: string;
  server_id: string;
  volume_id: string;
  attachment_id: string;
  device: string;
  tag: string | null;
  delete_on_termination: boolean;
}

export interface Server {
  id: string;
  name: string;
  description: string | null;
  hostname: string;
  project_id: string;
  user_id: string;
  status: string;
  task_state: string | null;
  fault: Json | null;
  host: string | null;
  /** Empty for a server that boots from a volume. */
  image_id: string;
  /** A copy, which outlives the flavor. */
  flavor: Flavor;
  /** What a resize that is not yet confirmed goes back to. */
  resized_from: { flavor: Flavor; status: string; isConfirming?: true } | null;
  key_name: string | null;
  group_id: string | null;
  pinned_zone: string | null;
  scheduler_hints: Json;
  metadata: Record<string, string>;
  tags: string[];
  user_data: string | null;
  config_drive: boolean;
  disk_config: string;
  accessIPv4: string;
  accessIPv6: string;
  /** The ports that Nova made, and so deletes. */
  own_ports: string[];
  port_tags: Record<string, string>;
  /** Device names that ephemeral and swap disks hold. */
  local_devices: string[];
  created: string;
  updated: string;
  launched_at: string | null;
}

/** A request to a server, as `os-instance-actions` lists it. */
interface ServerEvent {
  action: string;
  instance_uuid: string;
  request_id: string;
  user_id: string;
  project_id: string;
  start_time: string;
  isFinished: boolean;
}

/** An only host is named "sandbox". Several are numbered within their zones. */
function hostsOf(zones: Seed["availability_zones"]): Map<string, string> {
  const all = zones.flatMap(({ name, hosts }) =>
    Array.from({ length: hosts }, (_, index) => ({ host: `${name}-${index + 1}`, zone: name })),
  );
  return new Map(all.map(({ host, zone }) => [all.length === 1 ? "sandbox" : host, zone]));
}

/** The compute objects of one region, and the services that Nova calls. */
export class NovaState {
  readonly store: Store;
  readonly quotas: Quotas;
  readonly network: NeutronState;
  readonly images: GlanceState;
  readonly volumes: CinderState;
  readonly flavors: Table<Flavor, "name">;
  readonly keypairs: Table<Keypair, "user_id">;
  readonly groups: Table<ServerGroup>;
  readonly servers: Table<Server, "group_id" | "host">;
  readonly disks: Table<Disk, "server_id">;
  /** By request id. A map, so that an event outlives a task that is given up. */
  readonly events: Map<string, ServerEvent>;
  /** The last number given to each kind of object. */
  readonly serials: Map<string, number>;
  /** The zone of each host. The hosts of the default zone come first. */
  readonly hosts: ReadonlyMap<string, string>;

  constructor(region: Region, network: NeutronState, images: GlanceState, volumes: CinderState) {
    const { store, seed } = region;
    this.store = store;
    this.quotas = new Quotas(region, "compute");
    this.network = network;
    this.images = images;
    this.volumes = volumes;
    this.events = store.map("server_events");
    this.serials = store.map("serials");
    this.hosts = hostsOf(seed.availability_zones);
    this.flavors = store.table<Flavor, "name">("flavors", { name: (flavor) => [flavor.name.toLowerCase()] });
    this.keypairs = store.table<Keypair, "user_id">("keypairs", { user_id: (pair) => [pair.user_id] });
    this.groups = store.table<ServerGroup>("server_groups", {});
    this.servers = store.table<Server, "group_id" | "host">("servers", {
      group_id: (server) => [server.group_id],
      host: (server) => [server.host],
    });
    this.disks = store.table<Disk, "server_id">("volumeAttachments", {
      server_id: (disk) => [disk.server_id],
    });
  }
}
