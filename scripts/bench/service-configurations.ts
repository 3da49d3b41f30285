// For each service, the objects that people have many of.
import type { Client } from "../rig/client.ts";
import { EMPTY_POOL, networks } from "./configurations.ts";

export interface Service {
  what: string;
  configuration(count: number): string;
  /** Whether the service's list has all that a refresh needs. */
  hasWholeRows?: true;
  /** The sandbox lacks it. The test cloud takes seconds for each object, so it gets fewer. */
  needsRealCloud?: true;
  /** The peer has no such type. */
  isOnlyOurs?: true;
  /** Makes what no resource can, and returns its removal. */
  prepare?(client: Client): Promise<() => Promise<unknown>>;
}

const NAME = '"bench-${count.index}"';
const SUBNET = "openstack_networking_subnet_v2.subnet_0[0]";
const WIDE_NETWORK = networks(0, 1).replace("/24", "/22");

const many =
  (type: string, body: string, beside = ""): Service["configuration"] =>
  (count) =>
    `${beside}\nresource "openstack_${type}" "each" {\n  count = ${count}\n${body}\n}\n`;

const named = (type: string, body = "", beside = ""): Service["configuration"] =>
  many(type, `name = ${NAME}\n${body}`, beside);

async function addWorkflow(client: Client): Promise<() => Promise<unknown>> {
  await client.send("workflowv2", "POST", "workflows", {
    version: "2.0",
    bench: { tasks: { rest: { action: "std.noop" } } },
  });
  return () => client.send("workflowv2", "DELETE", "workflows/bench");
}

export const SERVICES: Record<string, Service> = {
  network: {
    what: "ports",
    hasWholeRows: true,
    configuration: named("networking_port_v2", `network_id = ${SUBNET}.network_id`, WIDE_NETWORK),
  },
  compute: {
    what: "servers",
    hasWholeRows: true,
    configuration: named(
      "compute_instance_v2",
      `image_name  = "cirros"
       flavor_name = "m1.tiny"
       network { uuid = ${SUBNET}.network_id }`,
      WIDE_NETWORK,
    ),
  },
  volume: { what: "volumes", hasWholeRows: true, configuration: named("blockstorage_volume_v3", "size = 1") },
  image: {
    what: "images",
    hasWholeRows: true,
    configuration: named(
      "images_image_v2",
      `local_file_path  = "versions.tf.json"
       container_format = "bare"
       disk_format      = "raw"`,
    ),
  },
  identity: { what: "users", hasWholeRows: true, configuration: named("identity_user_v3") },
  "load-balancer": {
    what: "members",
    hasWholeRows: true,
    configuration: many(
      "lb_member_v2",
      `pool_id       = openstack_lb_pool_v2.web.id
       address       = "10.0.0.100"
       protocol_port = 8000 + count.index`,
      EMPTY_POOL,
    ),
  },
  share: {
    what: "shares",
    configuration: named(
      "sharedfilesystem_share_v2",
      `share_network_id = openstack_sharedfilesystem_sharenetwork_v2.only.id
       share_proto      = "NFS"
       size             = 1`,
      `${WIDE_NETWORK}
       resource "openstack_sharedfilesystem_sharenetwork_v2" "only" {
         neutron_net_id    = ${SUBNET}.network_id
         neutron_subnet_id = ${SUBNET}.id
       }`,
    ),
  },
  dns: {
    what: "record sets",
    hasWholeRows: true,
    configuration: many(
      "dns_recordset_v2",
      `zone_id = openstack_dns_zone_v2.only.id
       name    = "host-\${count.index}.example.org."
       type    = "A"
       records = ["192.0.2.1"]`,
      `resource "openstack_dns_zone_v2" "only" {
         name  = "example.org."
         email = "hostmaster@example.org"
       }`,
    ),
  },
  "key-manager": {
    what: "secrets",
    configuration: named(
      "keymanager_secret_v1",
      `payload              = "text"
       payload_content_type = "text/plain"`,
    ),
  },
  "object-store": {
    what: "Swift objects",
    configuration: named(
      "objectstorage_object_v1",
      `container_name = openstack_objectstorage_container_v1.only.name
       content        = "text"`,
      'resource "openstack_objectstorage_container_v1" "only" { name = "only" }',
    ),
  },
  orchestration: {
    what: "Heat stacks",
    needsRealCloud: true,
    configuration: named(
      "orchestration_stack_v1",
      'template_opts = { Bin = "heat_template_version: 2018-08-31" }\nenvironment_opts = { Bin = "\\n" }',
    ),
  },
  "container-infra": {
    what: "cluster templates",
    hasWholeRows: true,
    needsRealCloud: true,
    configuration: named(
      "containerinfra_clustertemplate_v1",
      `coe                 = "kubernetes"
       image               = "kubernetes"
       external_network_id = "public"`,
    ),
  },
  database: {
    what: "database configurations",
    needsRealCloud: true,
    configuration: named(
      "db_configuration_v1",
      `description = "bench"
       datastore {
         type    = "mysql"
         version = "8.0"
       }
       configuration {
         name  = "max_connections"
         value = "500"
       }`,
    ),
  },
  workflow: {
    what: "cron triggers",
    needsRealCloud: true,
    isOnlyOurs: true,
    prepare: addWorkflow,
    configuration: named(
      "workflow_cron_trigger_v2",
      `workflow_id = data.openstack_workflow_workflow_v2.only.id
       pattern     = "\${count.index} 5 1 1 *"`,
      'data "openstack_workflow_workflow_v2" "only" { name = "bench" }',
    ),
  },
};
