import type { Cloud } from "../../cloud/cloud.ts";
import { under } from "../../cloud/rest/collection.ts";
import { erasesItself } from "../../kit/erasures.ts";
import { apiVersion } from "../../kit/features.ts";
import { pickFields, rowReader } from "../../kit/lookup.ts";
import { part } from "../../kit/part.ts";
import { replaceWithNew } from "../../kit/replacement.ts";
import { restResource } from "../../kit/rest-resource.ts";
import { onlyMatch } from "../../kit/search.ts";
import { indirectUse } from "../../kit/usage.ts";
import { dataSource } from "../../schema/definition.ts";
import { int, ref, string } from "../../schema/field.ts";
import type { Fields } from "../../schema/spec.ts";
import { clusters, nodeGroups, versionForCount } from "./api.ts";
import { dockerVolumeSize, fixed, labels, nodeCount, projectId, times } from "./common.ts";
import { awaitResult, carryOut, remove, resize } from "./work.ts";

/** `max` is infinite where there is no limit. */
async function setBounds(cloud: Cloud, clusterId: string, id: string, min: number, max: number): Promise<void> {
  const groups = under(nodeGroups, clusterId);
  const bounds = { min_node_count: min, max_node_count: Number.isFinite(max) ? max : null };
  await carryOut(cloud, groups, id, {
    name: "change of limits",
    send: () => cloud.update(groups, id, bounds),
    shows: (group) => group.min_node_count === min && (group.max_node_count ?? null) === bounds.max_node_count,
  });
}

const clusterId = fixed(ref(clusters, "The cluster that it belongs to.").required().providerOnly());

const size = part(nodeGroups, {
  fields: {
    node_count: nodeCount,
    min_node_count: int("The fewest nodes that it may be resized to.").auto(),
    max_node_count: int("The most nodes that it may be resized to.").whenEmpty({ zero: "unset" }),
  },
  uses: { cluster_id: clusterId },
  rules: {
    node_count: ({ node_count, min_node_count = 0, max_node_count = Infinity }) =>
      (node_count < min_node_count || node_count > max_node_count) &&
      "must lie between min_node_count and max_node_count",
  },
  createBody: ({ want: { node_count, min_node_count, max_node_count } }) => ({
    node_count,
    min_node_count,
    max_node_count,
  }),
  // Magnum checks the count and the limits against each other at every step.
  async update({ cloud, id, want, prior, changed }) {
    const [min, max] = [want.min_node_count ?? prior.min_node_count ?? 0, want.max_node_count ?? Infinity];
    if (changed("node_count")) {
      const count = want.node_count;
      const widest = [
        Math.min(prior.min_node_count ?? 0, count),
        Math.max(prior.max_node_count ?? Infinity, count),
      ] as const;
      const isOutside = count < (prior.min_node_count ?? 0) || count > (prior.max_node_count ?? Infinity);
      if (isOutside) await setBounds(cloud, prior.cluster_id, id, ...widest);
      await resize(cloud, prior.cluster_id, id, count);
    }
    if (changed("min_node_count", "max_node_count")) await setBounds(cloud, prior.cluster_id, id, min, max);
  },
  read: (row) => ({
    node_count: row.node_count,
    min_node_count: Number(row.min_node_count ?? 0),
    max_node_count: Number(row.max_node_count ?? 0),
  }),
});

const declared = restResource("openstack_containerinfra_nodegroup_v1", nodeGroups, {
  doc: "A further group of a cluster's workers, with a flavor, an image and a size of its own.",
  usage: [indirectUse("node_count")],
  erases: erasesItself("the disks of the node group"),
  needs: apiVersion("container-infra", "1.9"),
  fields: {
    cluster_id: clusterId,
    name: fixed(string("Its name, which no other group of the cluster may have.").required()),
    role: fixed(string("The role that its nodes are labelled with.").auto()),
    image_id: fixed(string("The name or id of its nodes' image.").auto()),
    flavor_id: fixed(string("The name or id of its nodes' flavor.").auto()),
    docker_volume_size: fixed(dockerVolumeSize.auto()),
    project_id: projectId,
  },
  idHasParent: true,
  managedBy: ({ row }) => (row?.is_default ? "Magnum" : undefined),
  timeouts: { create: "60m", update: "30m", delete: "30m" },
})
  .with(size)
  .with(labels)
  .with(times("node_count", "min_node_count", "max_node_count"));

export const nodeGroup = declared.override((base) => ({
  plan(draft) {
    base.plan(draft);
    replaceWithNew(draft, "cluster_id", "openstack_containerinfra_cluster_v1");
  },
  async create(op) {
    const microversion = versionForCount(op.want.node_count);
    return (await op.cloud.create(base.collectionOf(op.want), await declared.createBody(op), { microversion })).id;
  },
  finish: ({ cloud, id, want }) => awaitResult(cloud, base.collectionOf(want), id),
  delete: ({ cloud, id, prior }) => remove(cloud, base.collectionOf(prior), id),
}));

const shown = ["project_id", "created_at", "updated_at", "docker_volume_size", "labels", "role"];
const outputs = pickFields(nodeGroup.fields, [...shown, ...Object.keys(size.fields)], () => "computed");

export const nodeGroupLookup = dataSource<Fields>("openstack_containerinfra_nodegroup_v1", {
  doc: "Finds one node group of a cluster.",
  fields: {
    cluster_id: ref(clusters, "The cluster's id or name.").required(),
    name: string("Its name or id.").auto(),
    image: string("The name or id of its nodes' image.").computed(),
    flavor: string("The name or id of its nodes' flavor.").computed(),
    ...outputs,
  },
  async read(op) {
    const { cloud, want } = op;
    const groups = under(nodeGroups, String(want.cluster_id));
    const all = await cloud.list(groups);
    const matches = all.filter(({ id, name }) => !want.name || [id, name].includes(want.name));
    const row = await cloud.show(groups, (await onlyMatch(groups.name, matches, want, async () => all)).id);
    const seen = await rowReader(nodeGroup, outputs)(row, op);
    return {
      ...seen,
      id: row.id,
      name: String(row.name),
      image: String(row.image_id),
      flavor: String(row.flavor_id ?? ""),
    };
  },
});
