import { randomBytes } from "node:crypto";
import type { Cloud } from "../../cloud/cloud.ts";
import { CloudError, unlessHidden } from "../../cloud/errors.ts";
import { exactlyOnce } from "../../cloud/recovery/exactly-once.ts";
import { type Body, type Row, under } from "../../cloud/rest/collection.ts";
import { erasesItself } from "../../kit/erasures.ts";
import { lookup } from "../../kit/lookup.ts";
import { part } from "../../kit/part.ts";
import { byId, requirement } from "../../kit/prerequisites.ts";
import { restResource } from "../../kit/rest-resource.ts";
import { indirectUse } from "../../kit/usage.ts";
import { bool, int, ref, string } from "../../schema/field.ts";
import { namesOf } from "../../schema/inferred.ts";
import { clusters, clusterTemplates, nodeGroups, versionForCount } from "./api.ts";
import { dockerVolumeSize, fixed, labels, nodeCount, projectId, times, userId } from "./common.ts";
import { kubeconfig } from "./kubeconfig.ts";
import { awaitResult, carryOut, remove, resize } from "./work.ts";

async function defaultWorkers(cloud: Cloud, id: string): Promise<Row | undefined> {
  const groups = await unlessHidden(cloud.list(under(nodeGroups, id)));
  return groups?.find(({ is_default, role }) => is_default && role !== "master");
}

const template = part(clusters, {
  fields: {
    cluster_template_id: ref(clusterTemplates, "Its template. A change upgrades the cluster in place.")
      .required()
      .env("OS_MAGNUM_CLUSTER_TEMPLATE"),
  },
  createBody: async ({ cloud, want }) => ({
    cluster_template_id: (await cloud.show(clusterTemplates, want.cluster_template_id)).id,
  }),
  async update({ cloud, id, want }) {
    const { id: wanted } = await cloud.show(clusterTemplates, want.cluster_template_id);
    const shows = (cluster: Row | undefined): boolean => cluster?.cluster_template_id === wanted;
    // Magnum fails on a request that leaves the batch size to its default.
    const options = {
      method: "POST",
      body: { cluster_template: wanted, max_batch_size: 1 },
      microversion: "1.8",
    } as const;
    const send = (): Promise<void> =>
      exactlyOnce(cloud, {
        send: () => cloud.call(clusters, [id, "actions", "upgrade"], options),
        async tookEffect() {
          const cluster = await cloud.fetch(clusters, id);
          return shows(cluster) || cluster?.status === "UPDATE_IN_PROGRESS";
        },
      });
    await carryOut(cloud, clusters, id, { name: "upgrade", send, shows });
  },
  // Magnum takes a template's name too, and shows its id.
  async read({ cluster_template_id: id }, { cloud, known: { cluster_template_id: stated } }) {
    const isItsName = id && stated && stated !== id && stated === (await cloud.nameOf(clusterTemplates, id));
    return { cluster_template_id: isItsName ? stated : id };
  },
});

const size = part(clusters, {
  fields: { node_count: nodeCount },
  createBody: ({ want }) => ({ node_count: want.node_count }),
  async update({ cloud, id, want }) {
    const workers = await defaultWorkers(cloud, id);
    if (!workers) throw new CloudError(`The cluster ${id} shows no default group of workers to resize.`);
    await resize(cloud, id, workers.id, want.node_count);
    await awaitResult(cloud, clusters, id);
  },
  // The cluster's own count is the sum of all its groups of workers.
  read: async (row, { cloud }) => ({ node_count: Number(((await defaultWorkers(cloud, row.id)) ?? row).node_count) }),
});

const templateNamed = requirement(["containerinfra_clustertemplate_v1"], byId(clusterTemplates));

const declared = restResource("openstack_containerinfra_cluster_v1", clusters, {
  doc: "A Kubernetes cluster that Magnum builds and runs. `node_count` counts its default group of workers.",
  usage: [indirectUse("node_count")],
  erases: erasesItself("the disks of the cluster"),
  fields: {
    name: fixed(string("Its name.").auto()),
    master_count: fixed(int("The number of masters.").auto()),
    flavor: fixed(string("The name or id of the workers' flavor.").api("flavor_id").env("OS_MAGNUM_FLAVOR").auto()),
    master_flavor: fixed(string("The masters' flavor.").api("master_flavor_id").env("OS_MAGNUM_MASTER_FLAVOR").auto()),
    keypair: fixed(string("The key pair for the nodes.").auto()),
    docker_volume_size: fixed(dockerVolumeSize.auto()),
    create_timeout: fixed(int("The minutes after which Magnum gives up the create.").auto()),
    discovery_url: fixed(string("The URL at which etcd's members find each other.").auto()),
    fixed_network: fixed(string("The name or id of the nodes' network.").auto()),
    fixed_subnet: fixed(string("The name or id of the nodes' subnet.").auto()),
    floating_ip_enabled: fixed(bool("Whether each node gets a floating IP.").auto()),
    master_lb_enabled: fixed(bool("Whether a load balancer fronts the masters.").auto()),
    project_id: projectId,
    user_id: userId,
    api_address: string("The URL of its API.").computed(),
    stack_id: string("The id of what the driver has built for it, such as a Heat stack.").computed(),
    coe_version: string("The version of Kubernetes.").computed().follows("cluster_template_id"),
    container_version: string("The version of the container runtime.").computed().follows("cluster_template_id"),
    master_addresses: string("The masters' addresses.").list().computed(),
    node_addresses: string("The workers' addresses.").list().computed().follows("node_count"),
  },
  prerequisites: (planned) => templateNamed("cluster_template_id", planned.cluster_template_id),
  timeouts: { create: "60m", update: "30m", delete: "30m" },
})
  .with(template)
  .with(size)
  .with(labels)
  .with(kubeconfig)
  .with(times("cluster_template_id", "node_count"));

export const cluster = declared.override(() => ({
  async create(op) {
    // Null leaves the limit to the operator, where an absent key means 60 minutes.
    const body: Body = { create_timeout: null, ...(await declared.createBody(op)) };
    const microversion = versionForCount(op.want.node_count);
    if (body.name) return (await op.cloud.create(clusters, body, { microversion })).id;
    // A name that Magnum chose could not be found again after a lost reply.
    const name = `cluster-${randomBytes(8).toString("hex")}`;
    return (await op.cloud.create(clusters, { ...body, name }, { microversion, proves: () => true })).id;
  },
  finish: ({ cloud, id }) => awaitResult(cloud, clusters, id),
  delete: ({ cloud, id }) => remove(cloud, clusters, id),
}));

export const clusterLookup = lookup(cluster, {
  doc: "Finds one cluster. Each read issues a new `kubeconfig`, and `node_count` counts all its workers.",
  filters: [],
  outputs: namesOf(cluster.fields).filter((name) => !/^(name|merge_labels|skip_kubeconfig|node_count)$/.test(name)),
  fields: {
    name: string("Its name or id.").required().providerOnly(),
    node_count: int("The number of worker nodes, in all groups.").computed(),
  },
  refine: (rows, { want }) => rows.filter(({ id, name }) => [id, name].includes(want.name)),
});
