import * as v from "valibot";
import type { ApiError } from "../../cloud/errors.ts";
import { tokenIn } from "../../cloud/recovery/token.ts";
import type { Collection } from "../../cloud/rest/collection.ts";
import { childOf } from "../../cloud/rest/collection.ts";
import { anyObject, mapOf, maybeFlag, maybeNumber, maybeText, row, textMap, texts } from "../../cloud/rest/shapes.ts";

const address = v.object({
  addr: v.string(),
  version: maybeNumber,
  "OS-EXT-IPS:type": maybeText,
  "OS-EXT-IPS-MAC:mac_addr": maybeText,
});

const serverShape = row({
  name: v.string(),
  status: v.string(),
  "OS-EXT-STS:task_state": maybeText,
  "OS-EXT-AZ:availability_zone": maybeText,
  "OS-EXT-SRV-ATTR:hypervisor_hostname": maybeText,
  "OS-EXT-SRV-ATTR:root_device_name": maybeText,
  tenant_id: maybeText,
  created: maybeText,
  updated: maybeText,
  key_name: maybeText,
  config_drive: v.nullish(v.union([v.string(), v.boolean()])),
  addresses: v.nullish(mapOf(v.array(address)), {}),
  accessIPv4: maybeText,
  accessIPv6: maybeText,
  security_groups: v.nullish(v.array(v.object({ name: v.string() })), []),
  flavor: v.object({ id: v.string() }),
  /** Nova gives `""` for a server that boots from a volume. */
  image: v.pipe(
    v.nullish(v.union([v.string(), v.object({ id: maybeText })]), ""),
    v.transform((image) => (typeof image === "object" && image.id ? { id: image.id } : undefined)),
  ),
  metadata: v.nullish(textMap, {}),
  tags: v.nullish(texts, []),
  "os-extended-volumes:volumes_attached": v.nullish(
    v.array(v.object({ id: v.string(), delete_on_termination: maybeFlag })),
    [],
  ),
  fault: v.nullish(v.object({ message: maybeText })),
});
export type Server = v.InferOutput<typeof serverShape>;

export const servers: Collection<Server, "server"> = {
  name: "server",
  service: "compute",
  path: ["servers"],
  listPath: ["servers", "detail"],
  envelope: "server",
  listEnvelope: "servers",
  shape: serverShape,
  // The first with tags. From 2.47 on, the flavor has no id.
  microversion: "2.26",
  microversionByKey: { tags: "2.52", hypervisor_hostname: "2.74" },
  status: {
    key: "status",
    pending: /^((RE)?BUILD|(REVERT_)?RESIZE)$/,
    failed: /^ERROR$/i,
    gone: /^(SOFT_)?DELETED$/i,
    taskKey: "OS-EXT-STS:task_state",
  },
  // Nova asks Neutron about every server that it shows in detail.
  bulk: { newestFirst: {}, buildStatus: "BUILD" },
  recovery: { token: tokenIn("description", { unset: null }) },
  fault: (server) => server.fault?.message ?? undefined,
};

const flavorShape = row({
  name: v.string(),
  ram: v.number(),
  vcpus: v.number(),
  disk: v.number(),
  /** Before 2.75, no swap is `""`. */
  swap: v.pipe(v.nullish(v.union([v.number(), v.string()]), 0), v.transform(Number)),
  rxtx_factor: v.pipe(v.nullish(v.union([v.number(), v.string()]), 1), v.transform(Number)),
  description: maybeText,
  "OS-FLV-EXT-DATA:ephemeral": maybeNumber,
  "os-flavor-access:is_public": maybeFlag,
  extra_specs: v.nullish(textMap),
});
export type Flavor = v.InferOutput<typeof flavorShape>;

/** A read shows `description` from 2.55 on, and `extra_specs` from 2.61. */
export const flavors: Collection<Flavor, "flavor"> = {
  name: "flavor",
  service: "compute",
  path: ["flavors"],
  listPath: ["flavors", "detail"],
  envelope: "flavor",
  listEnvelope: "flavors",
  shape: flavorShape,
  microversionByKey: { description: "2.55" },
  recovery: {
    choosesId: true,
    token: tokenIn("description", { longest: 65_535, unset: null }),
    unique: true,
  },
  listQuery: { is_public: "None" },
};

const serverGroupShape = row({
  name: v.string(),
  members: v.nullish(texts, []),
  policies: v.nullish(texts),
  policy: maybeText,
  rules: v.nullish(v.object({ max_server_per_host: v.nullish(v.union([v.number(), v.string()])) })),
  metadata: v.nullish(anyObject),
});

/** 2.15 brings the soft policies. From 2.64 on, `policy` and `rules` take the place of `policies` and `metadata`. */
export const serverGroups: Collection<v.InferOutput<typeof serverGroupShape>, "server group"> = {
  name: "server group",
  service: "compute",
  path: ["os-server-groups"],
  envelope: "server_group",
  listEnvelope: "server_groups",
  shape: serverGroupShape,
  microversion: "2.15",
  microversionByKey: { policy: "2.64", rules: "2.64" },
  pagedByOffset: true,
};

const interfaceShape = row({
  port_id: v.string(),
  net_id: v.string(),
  mac_addr: maybeText,
  fixed_ips: v.nullish(v.array(v.object({ subnet_id: maybeText, ip_address: v.string() })), []),
});

/** A server's NICs. The id of each is its port's. */
export const serverInterfaces = childOf(servers, "instance_id", {
  name: "interface",
  service: "compute",
  path: ["os-interface"],
  envelope: "interfaceAttachment",
  listEnvelope: "interfaceAttachments",
  shape: interfaceShape,
  idKey: "port_id",
  // A request takes a tag from 2.49 on, but only from 2.70 on does a list show it.
  microversionByKey: { tag: "2.70" },
  recovery: {
    // Nova cannot remove a NIC's tag, and no provider shows it.
    token: { key: "tag", add: (_, tag) => ({ tag }) },
    parents: ["port_id", "net_id"],
    key: [],
    listsFirst: true,
    // The port of such an attachment may still be listed on its way out.
    failed: /failed to attach/i,
  },
});

const attachmentShape = row({ serverId: v.string(), volumeId: v.string(), device: maybeText, tag: maybeText });

/** A server's volumes. The id of each is its volume's. A read shows `tag` from 2.70 on. */
export const volumeAttachments = childOf(servers, "instance_id", {
  name: "volume attachment",
  service: "compute",
  path: ["os-volume_attachments"],
  envelope: "volumeAttachment",
  listEnvelope: "volumeAttachments",
  shape: attachmentShape,
  idKey: "volumeId",
  microversionByKey: { tag: "2.49", delete_on_termination: "2.85" },
  recovery: { parents: ["volumeId"], key: ["volumeId"], unique: true, listsFirst: true },
});

/** A guest that is busy or still booting may ignore several requests to give up a device. */
export const DETACH_TRIES = 5;

/** Whether Nova refuses only because a task is under way. A refusal for a lock or a stable status is final. */
export function isServerBusy({ status, detail }: ApiError): boolean {
  return status === 409 && /task_state|vm_state building|is not ready/i.test(detail);
}
