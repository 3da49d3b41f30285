import { elementsOf, membersOf } from "../../schema/meaning.ts";
import { isBlank, type Values } from "../../schema/values.ts";
import { type Server, serverGroups, servers } from "../../services/compute/api.ts";
import { keypairs } from "../../services/compute/key-pair-api.ts";
import { images } from "../../services/image/api.ts";
import { networks, type Port, ports, securityGroups } from "../../services/network/api.ts";
import { volumes } from "../../services/volume/api.ts";
import { type Arguments, type Kind, listed } from "../kind.ts";
import { Link } from "../link.ts";
import type { Project } from "../project.ts";

const topic = "servers";
const DEFAULT_TYPE = "__DEFAULT__";

const serverGroup = listed("openstack_compute_servergroup_v2", serverGroups, {
  topic,
  overrideArguments: (_row, { rules }) =>
    Number(membersOf(elementsOf(rules)[0]).max_server_per_host) > 1 ? {} : { rules: undefined },
});

function bootDevice({ source_type, uuid, volume_size, ...rest }: Values): Arguments {
  const id = String(uuid);
  // A volume with a resource of its own has its size there.
  if (source_type === "volume") return { ...rest, source_type, uuid: new Link(volumes.name, id) };
  return { ...rest, source_type, uuid: source_type === "image" ? new Link(images.name, id) : id, volume_size };
}

function novaPort(nic: Values, project: Project): Port | undefined {
  const port = project.get(ports, nic.port);
  return port && project.makerOf(port) === "Nova" ? port : undefined;
}

function networkBlock(nic: Values, project: Project): Arguments {
  const port = novaPort(nic, project);
  if (!port && nic.port) return { port: nic.port };
  const pinned = (address: unknown): string | undefined => {
    const held = port?.fixed_ips.find(({ ip_address }) => ip_address === address);
    return held && project.pinned(held.ip_address, held.subnet_id);
  };
  const fixed_ip_v4 = pinned(nic.fixed_ip_v4);
  return { uuid: nic.uuid, fixed_ip_v4, fixed_ip_v6: fixed_ip_v4 ? undefined : pinned(nic.fixed_ip_v6) };
}

/** A ready-made port states its own groups. */
function groupsOf(nics: readonly Values[], project: Project): Link[] {
  const ids = [...new Set(nics.flatMap((nic) => novaPort(nic, project)?.security_groups ?? []))];
  if (project.isOnlyDefaultGroup(ids)) return [];
  return ids.map((id) => {
    const name = project.uniqueGroupName(id);
    return new Link(securityGroups.name, id, name ? "name" : "id", name);
  });
}

const nicsOf = (state: Values): Values[] => elementsOf(state.network).map(membersOf);

/** A key pair is its user's and serves all their projects, so it is only looked up. Another user's cannot be. */
function keyOf({ key_name, user_id }: Server, project: Project): Link | string | undefined {
  return key_name && user_id === project.userId ? new Link(keypairs.name, key_name, "name") : (key_name ?? undefined);
}

const server = listed("openstack_compute_instance_v2", servers, {
  topic,
  omit: ["hypervisor_hostname", "image_name", "user_data"],
  cloudDefaults: { availability_zone: ["nova"] },
  overrideArguments: (row, state, project) => ({
    ...(state.flavor_name ? { flavor_id: undefined } : {}),
    image_id: row.image?.id,
    key_pair: keyOf(row, project),
    config_drive: /^true$/i.test(String(row.config_drive)) || undefined,
    network: nicsOf(state).map((nic) => networkBlock(nic, project)),
    network_mode: isBlank(state.network) && row.status !== "BUILD" && row.status !== "ERROR" ? "none" : undefined,
    security_groups: groupsOf(nicsOf(state), project),
    block_device: elementsOf(state.block_device).map((root) => bootDevice(membersOf(root))),
  }),
  after: (_row, state, project) =>
    nicsOf(state).flatMap((nic) =>
      novaPort(nic, project) && project.get(networks, nic.uuid) ? project.subnetsOf(nic.uuid) : [],
    ),
});

const volume = listed("openstack_blockstorage_volume_v3", volumes, {
  topic: "volumes",
  cloudDefaults: { availability_zone: ["nova"], volume_type: [DEFAULT_TYPE] },
  describe: (row, project) => ({
    parent: row.attachments[0]?.server_id,
    skip: project.bootVolumes.get(row.id) === "made by Nova" && "its server's block_device holds it",
  }),
  overrideArguments({ metadata }) {
    const { attached_mode: _mode, readonly: _readonly, src_backup_id: _backup, ...own } = metadata ?? {};
    return { metadata: own };
  },
});

const attachment: Kind = {
  type: "openstack_compute_volume_attach_v2",
  name: "volume attachment",
  topic: "volumes",
  omit: ["device"],
  find: (project) =>
    project.all(servers).flatMap((row) =>
      row["os-extended-volumes:volumes_attached"]
        .filter(({ id }) => !project.bootVolumes.has(id))
        .map(({ id }) => ({
          row: { id: `${row.id}/${id}` },
          parent: row.id,
          label: project.get(volumes, id)?.name || "volume",
        })),
    ),
  overrideArguments: (_row, state, project) => ({
    multiattach: project.get(volumes, state.volume_id)?.multiattach || undefined,
  }),
};

export const serverKind: Kind = server;
export const serverKinds: Kind[] = [serverGroup, server, volume, attachment];
