// What a region starts with. Each service makes its own objects from this.

export interface SeedFlavor {
  name: string;
  id?: string | undefined;
  vcpus: number;
  ram: number;
  disk: number;
  ephemeral?: number | undefined;
  swap?: number | undefined;
  extra_specs?: Record<string, string> | undefined;
}

export interface SeedImage {
  name: string;
  id?: string | undefined;
  min_disk?: number | undefined;
  min_ram?: number | undefined;
  tags?: string[] | undefined;
  properties?: Record<string, string> | undefined;
}

/** A network with one subnet. */
export interface SeedNetwork {
  name: string;
  id?: string | undefined;
  cidr: string;
  /** The subnet's name. By default it is the network's, with "-subnet". */
  subnet?: string | undefined;
}

export type QuotaService = "compute" | "volume" | "network" | "load_balancer" | "share" | "dns";

export interface Seed {
  flavors: SeedFlavor[];
  /** Public images. Of several with one name, a later one is newer. */
  images: SeedImage[];
  external_networks: SeedNetwork[];
  /** Networks of the project "demo". */
  networks: SeedNetwork[];
  /** The first is the default. Nova, Cinder and Manila all have them. */
  availability_zones: { name: string; hosts: number }[];
  /** The first is the default. */
  volume_types: { name: string }[];
  /** The first is the default. */
  share_types: { name: string; share_servers: boolean }[];
  /** Key pairs of the user "demo". One without a public key gets a new one. */
  key_pairs: { name: string; public_key?: string | undefined }[];
  /** The limits of the project "demo", under the keys of each service's API. Every other limit is unlimited. */
  quotas: Partial<Record<QuotaService, Record<string, number>>>;
}

export const DEFAULT_SEED: Seed = {
  flavors: [
    { id: "1", name: "m1.tiny", vcpus: 1, ram: 512, disk: 1 },
    { id: "2", name: "m1.small", vcpus: 1, ram: 2048, disk: 20 },
    { id: "3", name: "m1.medium", vcpus: 2, ram: 4096, disk: 40 },
  ],
  images: [{ id: "c1440500-0000-4000-8000-000000000001", name: "cirros" }],
  external_networks: [{ name: "public", cidr: "203.0.113.0/24" }],
  networks: [],
  availability_zones: [{ name: "nova", hosts: 1 }],
  volume_types: [{ name: "__DEFAULT__" }],
  share_types: [
    { name: "default", share_servers: true },
    { name: "serverless", share_servers: false },
  ],
  key_pairs: [],
  quotas: {},
};
