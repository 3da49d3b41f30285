// Reads from a real cloud what a seed file can hold.
import * as v from "valibot";
import { Account } from "../cloud/account.ts";
import type { Cloud } from "../cloud/cloud.ts";
import { Connection, type ConnectionOptions } from "../cloud/connection.ts";
import { CloudError } from "../cloud/errors.ts";
import type { Collection } from "../cloud/rest/collection.ts";
import type { Service } from "../cloud/services.ts";
import type { ProviderArguments } from "../cloud/settings/arguments.ts";
import { parseFlag } from "../cloud/settings/layer.ts";
import { dig, isObject, type Json } from "../sandbox/core/json.ts";
import type { QuotaService, Seed, SeedNetwork } from "../sandbox/core/seed.ts";
import { flavors } from "../services/compute/api.ts";
import { images } from "../services/image/api.ts";
import { networks, subnets } from "../services/network/api.ts";
import { shareTypes } from "../services/share/api.ts";
import { shareQuotaVersion } from "../services/share/usage.ts";
import { volumeTypes } from "../services/volume/api.ts";
import { extraSpecs, imageProperties } from "./public-properties.ts";
import { quotaKeys } from "./quota-keys.ts";
import type { SeedContents } from "./shape.ts";

const SECTION_MS = 60_000;
/** A member cannot count a zone's hosts. Three let the usual anti-affinity group be placed. */
const HOSTS = 3;

/** For each service, the path before the project's id and the envelope of the reply. */
const QUOTAS: [QuotaService, Service, string[], string[]][] = [
  ["compute", "compute", ["os-quota-sets"], ["quota_set"]],
  ["volume", "volume", ["os-quota-sets"], ["quota_set"]],
  ["network", "network", ["quotas"], ["quota"]],
  ["load_balancer", "load-balancer", ["lbaas", "quotas"], ["quota"]],
  ["share", "share", ["quota-sets"], ["quota_set"]],
  ["dns", "dns", ["quotas"], []],
];

const objectOf = (value: unknown): Json => (isObject(value) ? value : {});
const objectsOf = (value: unknown): Json[] => (Array.isArray(value) ? value.filter(isObject) : []);
const nameOf = ({ name }: Json): string => String(name ?? "");
const unlessZero = (value: unknown): number | undefined => Number(value) || undefined;
const byName = (a: Json, b: Json): number => nameOf(a).localeCompare(nameOf(b), "en");

async function get(
  cloud: Cloud,
  target: { service: Service; path: string[]; microversion?: string | undefined },
  ...envelope: string[]
): Promise<unknown> {
  return dig((await cloud.request({ ...target, method: "GET" })).body, ...envelope);
}

async function readLimits(cloud: Cloud, service: Service, path: string[], envelope: string[]): Promise<unknown> {
  const microversion = service === "share" ? await shareQuotaVersion(cloud) : undefined;
  return get(cloud, { service, path, microversion }, ...envelope);
}

async function readFlavors(cloud: Cloud): Promise<Seed["flavors"]> {
  // An older Nova lists no extra specs.
  const rows = await cloud.list({ ...flavors, microversion: "2.61" }).catch(() => cloud.list(flavors));
  return rows.map((row) => ({
    name: nameOf(row),
    id: row.id,
    vcpus: Number(row.vcpus),
    ram: Number(row.ram),
    disk: Number(row.disk),
    ephemeral: unlessZero(row["OS-FLV-EXT-DATA:ephemeral"]),
    swap: unlessZero(row.swap),
    extra_specs: extraSpecs(objectOf(row.extra_specs)),
  }));
}

async function readImages(cloud: Cloud): Promise<Seed["images"]> {
  const rows = (await cloud.list(images)).filter(({ status }) => status === "active");
  return rows
    .sort((a, b) => byName(a, b) || String(a.created_at).localeCompare(String(b.created_at)))
    .map((row) => ({
      name: nameOf(row),
      id: row.id,
      min_disk: unlessZero(row.min_disk),
      min_ram: unlessZero(row.min_ram),
      tags: v.is(v.pipe(v.array(v.string()), v.nonEmpty()), row.tags) ? row.tags : undefined,
      properties: imageProperties(row),
    }));
}

async function readNetworks(cloud: Cloud, project: string): Promise<Pick<Seed, "external_networks" | "networks">> {
  const [rows, allSubnets] = await Promise.all([cloud.list(networks), cloud.list(subnets)]);
  allSubnets.sort((a, b) => Number(a.ip_version) - Number(b.ip_version));
  const seeded = (row: Json & { id: string }, otherwise?: string): SeedNetwork[] => {
    const subnet = allSubnets.find(({ network_id }) => network_id === row.id);
    const cidr = subnet ? String(subnet.cidr) : otherwise;
    return cidr ? [{ name: nameOf(row), id: row.id, cidr, subnet: (subnet && nameOf(subnet)) || undefined }] : [];
  };
  const external = rows.sort(byName).filter((row) => row["router:external"]);
  return {
    // Members are often not shown an external network's subnets. 198.18.0.0/15 is reserved for tests.
    external_networks: defaultFirst(external).flatMap((row, index) => seeded(row, `198.18.${index}.0/24`)),
    networks: rows
      .filter((row) => !row["router:external"] && (row.shared || row.project_id === project))
      .flatMap((row) => seeded(row)),
  };
}

function defaultFirst<R extends Json>(rows: R[], isDefault = (row: R): unknown => row.is_default): R[] {
  return [...rows.filter(isDefault), ...rows.filter((row) => !isDefault(row))];
}

async function readZones(cloud: Cloud): Promise<Seed["availability_zones"]> {
  const zones = objectsOf(
    await get(cloud, { service: "compute", path: ["os-availability-zone"] }, "availabilityZoneInfo"),
  );
  return zones
    .filter((zone) => dig(zone, "zoneState", "available"))
    .map(({ zoneName }) => ({ name: String(zoneName), hosts: HOSTS }));
}

/** Cinder's or Manila's types, with the default one first. */
async function listTypes(cloud: Cloud, types: Collection): Promise<Json[]> {
  const [rows, preferred] = await Promise.all([cloud.list(types), cloud.get(types, "default")]);
  return defaultFirst(rows.sort(byName), ({ id }) => id === preferred?.id);
}

async function readVolumeTypes(cloud: Cloud): Promise<Seed["volume_types"]> {
  return (await listTypes(cloud, volumeTypes)).map((row) => ({ name: nameOf(row) }));
}

async function readShareTypes(cloud: Cloud): Promise<Seed["share_types"]> {
  return (await listTypes(cloud, shareTypes)).map((row) => ({
    name: nameOf(row),
    share_servers: parseFlag(String(dig(row, "extra_specs", "driver_handles_share_servers"))) ?? false,
  }));
}

/** Only the names: a public key's comment names a person or a machine, and the sandbox makes its own. */
async function readKeyPairs(cloud: Cloud): Promise<Seed["key_pairs"]> {
  const rows = objectsOf(await get(cloud, { service: "compute", path: ["os-keypairs"] }, "keypairs"));
  return rows.map(({ keypair }) => ({ name: nameOf(objectOf(keypair)) }));
}

async function readSections(connection: Connection, notes: string[]): Promise<SeedContents> {
  const { projectId: project } = await connection.identity();
  if (!project) throw new CloudError("A seed is read from a project, and this login has none. Set OS_PROJECT_NAME.");
  const account = new Account(connection, undefined, { readOnly: true });
  const read = async <T>(
    what: string,
    service: Service,
    reader: (cloud: Cloud) => Promise<T>,
  ): Promise<T | undefined> => {
    if (!(await connection.offers(service))) return undefined;
    try {
      return await reader(account.begin(undefined, SECTION_MS));
    } catch (error) {
      if (!(error instanceof CloudError)) throw error;
      notes.push(`Left out the ${what}: ${error.message}`);
      return undefined;
    }
  };
  const regions = await connection.regions();
  // A login for a region that the cloud lacks would otherwise give an empty seed.
  await connection.endpoint("network");
  const contents: SeedContents = {
    regions: [...new Set([connection.region ?? [], regions].flat())],
    flavors: await read("flavors", "compute", readFlavors),
    images: await read("images", "image", readImages),
    ...(await read("networks", "network", (cloud) => readNetworks(cloud, project))),
    availability_zones: await read("zones", "compute", readZones),
    volume_types: await read("volume types", "volume", readVolumeTypes),
    share_types: await read("share types", "share", readShareTypes),
    key_pairs: await read("key pairs", "compute", readKeyPairs),
  };
  const quotas: Seed["quotas"] = {};
  for (const [name, service, path, envelope] of QUOTAS) {
    const shown = objectOf(
      await read(`${name} quotas`, service, (cloud) => readLimits(cloud, service, [...path, project], envelope)),
    );
    const limits = quotaKeys(name, contents.volume_types ?? []).flatMap((key): [string, number][] => {
      const limit = shown[key];
      return typeof limit === "number" && limit >= 0 ? [[key, limit]] : [];
    });
    if (limits.length > 0) quotas[name] = Object.fromEntries(limits);
  }
  return { ...contents, quotas };
}

/** It only reads. A section that the cloud refuses to show is left out, with a note. */
export async function readCloud(
  args: ProviderArguments,
  options: ConnectionOptions = {},
): Promise<{ contents: SeedContents; notes: string[] }> {
  const connection = await Connection.open(args, options);
  const notes: string[] = [];
  try {
    return { contents: await readSections(connection, notes), notes };
  } finally {
    await connection.close();
  }
}
