// The differences from upstream that can change infrastructure, and which of them a folder's blocks are open to.
import type { Declaration } from "../engine-cli/configuration-files.ts";
import { abridged, type Finding, finding } from "./findings.ts";

interface Effect {
  /** Types without the `openstack_` prefix, or `provider`. */
  readonly types: readonly string[];
  /** It applies to a block that sets any of these. */
  readonly arguments: readonly string[];
  readonly when?: (block: Declaration) => boolean;
  readonly text: string;
}

/** The rows that open docs/differences.md, in the same order. */
export const EFFECTS: readonly Effect[] = [
  {
    types: ["provider"],
    arguments: ["auth_url", "user_name", "user_id", "tenant_name", "tenant_id", "domain_name", "domain_id"],
    when: (block) => block.arguments.has("cloud"),
    text: "The provider block's login arguments beat its clouds.yaml entry, so new objects may go to another project.",
  },
  {
    types: ["networking_port_v2"],
    arguments: ["security_group_ids", "fixed_ip"],
    text: "A configured group or address that was taken off a port by hand is put back.",
  },
  {
    types: [
      "compute_instance_v2",
      "sharedfilesystem_share_v2",
      "keymanager_secret_v1",
      "objectstorage_container_v1",
      "objectstorage_object_v1",
    ],
    arguments: ["metadata"],
    text: "A configured metadata key that was changed or removed by hand is put back.",
  },
  {
    types: ["objectstorage_container_v1"],
    arguments: ["container_read", "container_write", "container_sync_to", "versioning_legacy"],
    text: "A container's access lists, sync target and legacy versioning are put back if they were changed by hand.",
  },
  {
    types: ["sharedfilesystem_securityservice_v2"],
    arguments: ["password"],
    text: "A security service's password that was changed by hand is put back.",
  },
  {
    types: ["blockstorage_volume_attach_v3"],
    arguments: ["volume_id"],
    text: "A volume that was detached from its host by hand is attached again.",
  },
  {
    types: ["compute_instance_v2"],
    arguments: ["image_id", "image_name", "personality"],
    when: (block) => String(block.arguments.get("rebuild_on_image_change")) !== "true",
    text: "An edit to a server's image or personality replaces the server. Set rebuild_on_image_change to rebuild it.",
  },
  {
    types: ["networking_floatingip_v2"],
    arguments: ["subnet_id"],
    text: "An edit to a floating IP's subnet_id replaces it, so the address changes.",
  },
  {
    types: ["networking_subnetpool_v2"],
    arguments: ["shared"],
    text: "An edit to a subnet pool's shared replaces the pool.",
  },
  {
    types: ["objectstorage_container_v1"],
    arguments: ["force_destroy"],
    when: (block) => String(block.arguments.get("force_destroy")) !== "false",
    text: "An edit to a container's name replaces it, and with force_destroy that deletes its objects.",
  },
  {
    types: ["lb_loadbalancer_v2"],
    arguments: ["security_group_ids"],
    text: "After an edit to a load balancer's security_group_ids, those groups alone decide who reaches its listeners.",
  },
];

function applies(effect: Effect, block: Declaration): boolean {
  const type = block.kind === "resource" ? block.type.replace(/^openstack_/, "") : block.kind;
  const sets = (name: string): boolean => block.arguments.has(name) && block.arguments.get(name) !== null;
  return effect.types.includes(type) && effect.arguments.some(sets) && (effect.when?.(block) ?? true);
}

const place = ({ type, name, file }: Declaration): string => `${[type, name].filter(Boolean).join(".")} in ${file}`;

export function switchEffects(declarations: readonly Declaration[]): Finding[] {
  return EFFECTS.flatMap((effect) => {
    const places = declarations.filter((block) => applies(effect, block)).map(place);
    return places.length === 0
      ? []
      : [finding("note", effect.text, [`Unlike upstream. Applies to: ${abridged(places)}`])];
  });
}
