import { type Arguments, Link } from "../../schema/export-rule.ts";
import { blocksOf, elementsOf, membersOf } from "../../schema/meaning.ts";
import { isBlank, type Values } from "../../schema/values.ts";
import { adminRules, type Lookup, quotaRule, type Relations, type Rule, ruleFor } from "../adopt-relations.ts";
import { images } from "../image/api.ts";
import { networks, type Port, ports, securityGroups } from "../network/api.ts";
import { volumes } from "../volume/api.ts";
import { type Server, serverGroups } from "./api.ts";
import * as compute from "./index.ts";
import { keypairs } from "./key-pair-api.ts";
import { keypairLookup } from "./keypair.ts";
import { importedDisks } from "./server/disks/imported.ts";
import { instance } from "./server/instance.ts";
import { serverGroup, serverGroupLookup } from "./server-group.ts";
import { volumeAttach } from "./volume-attach.ts";

const file = "servers";

const serverGroupRule: Rule = {
  definition: serverGroup.definition,
  name: serverGroups.name,
  file,
  overrideArguments: (_row, { rules }) =>
    Number(membersOf(elementsOf(rules)[0]).max_server_per_host) > 1 ? {} : { rules: undefined },
};

function bootDevice({ source_type, uuid, volume_size, ...rest }: Values): Arguments {
  const id = String(uuid);
  // A volume with a resource of its own has its size there.
  if (source_type === "volume") return { ...rest, source_type, uuid: new Link(volumes.name, id) };
  return { ...rest, source_type, uuid: source_type === "image" ? new Link(images.name, id) : id, volume_size };
}

function novaPort(nic: Values, relations: Relations): Port | undefined {
  const port = relations.get(ports, nic.port);
  return port && relations.makerOf(port) === "Nova" ? port : undefined;
}

function networkBlock(nic: Values, relations: Relations): Arguments {
  const port = novaPort(nic, relations);
  if (!port && nic.port) return { port: nic.port };
  const written = (address: unknown): string | undefined => {
    const held = port?.fixed_ips.find(({ ip_address }) => ip_address === address);
    return held && relations.addressToWrite(held.ip_address, held.subnet_id);
  };
  const fixed_ip_v4 = written(nic.fixed_ip_v4);
  return { uuid: nic.uuid, fixed_ip_v4, fixed_ip_v6: fixed_ip_v4 ? undefined : written(nic.fixed_ip_v6) };
}

/** The groups of the ports that Nova made. A port that a user made states its groups in its own resource. */
function groupsOf(nics: readonly Values[], relations: Relations): Link[] {
  const ids = [...new Set(nics.flatMap((nic) => novaPort(nic, relations)?.security_groups ?? []))];
  if (relations.isOnlyDefaultGroup(ids)) return [];
  return ids.map((id) => {
    const name = relations.uniqueGroupName(id);
    return new Link(securityGroups.name, id, name ? "name" : "id", name);
  });
}

const nicsOf = (state: Values): Values[] => blocksOf(state.network);

/**
 * A key pair belongs to a user and serves all their projects, so it becomes a data source. Another user's key pair
 * cannot be looked up, so its name is written.
 */
function keyOf({ key_name, user_id }: Server, relations: Relations): Link | string | undefined {
  return key_name && user_id === relations.userId ? new Link(keypairs.name, key_name, "name") : (key_name ?? undefined);
}

const serverRule = ruleFor(instance, {
  file,
  omit: ["hypervisor_hostname", "image_name", "user_data"],
  cloudDefaults: { availability_zone: ["nova"] },
  note: "User data is never written. Add it to a server's block before the server is next rebuilt.",
  // Only a server's import tells which volume it boots from. The volumes need that even if the server is left out.
  alwaysImports: (row) => !row.image,
  afterImport(state, privateState, relations) {
    const root = importedDisks.get(privateState)?.find(({ isRoot }) => isRoot);
    const existedBefore = membersOf(elementsOf(state.block_device)[0]).source_type === "volume";
    if (root) relations.bootVolumes.set(root.id, existedBefore ? "made by a user" : "made by Nova");
  },
  overrideArguments: (row, state, relations) => ({
    ...(state.flavor_name ? { flavor_id: undefined } : {}),
    image_id: row.image?.id,
    key_pair: keyOf(row, relations),
    config_drive: /^true$/i.test(String(row.config_drive)) || undefined,
    network: nicsOf(state).map((nic) => networkBlock(nic, relations)),
    network_mode: isBlank(state.network) && row.status !== "BUILD" && row.status !== "ERROR" ? "none" : undefined,
    security_groups: groupsOf(nicsOf(state), relations),
    block_device: elementsOf(state.block_device).map((root) => bootDevice(membersOf(root))),
  }),
  dependsOn: (_row, state, relations) =>
    nicsOf(state).flatMap((nic) =>
      novaPort(nic, relations) && relations.get(networks, nic.uuid) ? relations.subnetsOf(nic.uuid) : [],
    ),
});

export const volumeAttachRule: Rule = {
  definition: volumeAttach.definition,
  name: "volume attachment",
  file: "volumes",
  omit: ["device"],
  ignores: (_row, relations, { volume_id }) => relations.bootVolumes.has(String(volume_id)),
  describe: (_row, relations, { instance_id, volume_id }) => ({
    parent: instance_id,
    label: relations.get(volumes, volume_id)?.name || "volume",
  }),
  overrideArguments: (_row, state, relations) => ({
    multiattach: relations.get(volumes, state.volume_id)?.multiattach || undefined,
  }),
};

export const computeLookups: Lookup[] = [
  { collection: keypairs, dataSource: keypairLookup },
  { collection: serverGroups, dataSource: serverGroupLookup },
];

export const computeAdminRules: Rule[] = [
  ruleFor(compute.flavor, {
    file: "flavors",
    scope: "admin",
    omit: ["flavor_id"],
    cloudDefaults: { rx_tx_factor: [1] },
  }),
  ...adminRules("flavors", compute.flavorAccess, compute.aggregate),
  quotaRule(compute.computeQuota),
];

export const serverRules: Rule[] = [
  ruleFor(compute.keypair, {
    file,
    name: keypairs.name,
    unlessAsked: "it belongs to your user, and serves all your projects",
    omit: ["user_id"],
  }),
  serverGroupRule,
  serverRule,
  ruleFor(compute.interfaceAttach, {
    file,
    name: "NIC",
    describe: ({ id }, _relations, { instance_id }) => ({
      row: { id },
      parent: instance_id,
      skip: "a network block of its server holds it",
    }),
  }),
];
