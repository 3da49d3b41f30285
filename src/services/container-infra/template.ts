import { referrers, refuseWhileInUse } from "../../kit/in-use.ts";
import { lookup } from "../../kit/lookup.ts";
import { plainChanges } from "../../kit/plain.ts";
import { restResource } from "../../kit/rest-resource.ts";
import { between } from "../../kit/text-fields.ts";
import { bool, int, string } from "../../schema/field.ts";
import { namesOf } from "../../schema/inferred.ts";
import { mapValues } from "../../schema/values.ts";
import { clusters, clusterTemplates } from "./api.ts";
import { dockerVolumeSize, projectId, times, userId } from "./common.ts";

/** Magnum changes these while clusters use the template, one in each request. */
const anyTime = {
  name: string("Its name.").required(),
  public: bool("Whether every project may use it. Only an administrator can set it."),
  hidden: bool("Whether it is left out of other projects' lists. Only an administrator can set it."),
};

const flags = {
  floating_ip_enabled: bool("Whether each node gets a floating IP."),
  master_lb_enabled: bool("Whether a load balancer fronts the masters."),
  registry_enabled: bool("Whether the cluster runs an image registry."),
  tls_disabled: bool("Whether the cluster's API is served without TLS."),
};

const settings = {
  ...flags,
  coe: string("The orchestrator, such as `kubernetes`.").required(),
  image: string("The name or id of the nodes' image.").api("image_id").required().env("OS_MAGNUM_IMAGE"),
  flavor: string("The name or id of the workers' flavor. It defaults to `OS_MAGNUM_FLAVOR`.").api("flavor_id"),
  master_flavor: string("The masters' flavor. It defaults to `OS_MAGNUM_MASTER_FLAVOR`.").api("master_flavor_id"),
  keypair_id: string("The key pair for the nodes."),
  cluster_distro: string("The operating system. Magnum takes it from the image's `os_distro`.").auto().follows("image"),
  server_type: string("`vm` or `bm`.").auto(),
  network_driver: string("The network driver for containers, such as `calico`.").auto(),
  volume_driver: string("The volume driver for containers, such as `cinder`."),
  docker_storage_driver: string("The storage driver of the container runtime."),
  docker_volume_size: dockerVolumeSize,
  apiserver_port: int("The port of the cluster's API.").check(between(1024, 65535)).whenEmpty({ zero: "unset" }),
  external_network_id: string("The name or id of the external network."),
  fixed_network: string("The name or id of the nodes' network. Without it, each cluster gets its own."),
  fixed_subnet: string("The name or id of the nodes' subnet."),
  dns_nameserver: string("The nodes' name server."),
  http_proxy: string("The nodes' proxy for HTTP."),
  https_proxy: string("The nodes' proxy for HTTPS."),
  no_proxy: string("The hosts that are reached without a proxy, with commas between them."),
  insecure_registry: string("A registry that may be used without TLS."),
  labels: string("Settings for the driver.").map(),
};

const FLAVOR_VARIABLES = { flavor: "OS_MAGNUM_FLAVOR", master_flavor: "OS_MAGNUM_MASTER_FLAVOR" };
const ADVICE = "Make a second template, and point the clusters at it to upgrade them";
const users: Parameters<typeof refuseWhileInUse>[2] = (cloud, id) =>
  referrers(cloud, clusters, ["cluster_template_id"], id);

export const clusterTemplate = restResource("openstack_containerinfra_clustertemplate_v1", clusterTemplates, {
  doc: "The settings from which Magnum builds clusters. While one uses it, only its name and its visibility can change.",
  fields: { ...anyTime, ...settings, project_id: projectId, user_id: userId },
  timeouts: { create: "10m", delete: "10m" },
})
  .with(times(...namesOf({ ...anyTime, ...settings })))
  .override((base) => ({
    plan(draft) {
      for (const name of ["flavor", "master_flavor"] as const) {
        const usual = draft.env[FLAVOR_VARIABLES[name]];
        if (draft.config[name] === undefined && usual) draft.set(name, usual);
      }
      const isWithdrawn = draft.prior?.public && draft.planned("public") !== true;
      refuseWhileInUse(draft, isWithdrawn ? { ...settings, public: anyTime.public } : settings, users, ADVICE);
    },
    // An omitted flag is off, though Magnum turns floating IPs on by default.
    create: (op) =>
      base.create({
        ...op,
        want: { ...op.want, ...mapValues(flags, (_, name) => Reflect.get(op.want, name) ?? false) },
      }),
    async update({ cloud, id, want, changed }) {
      const changes = (fields: Parameters<typeof plainChanges>[0]): Record<string, unknown> =>
        plainChanges(fields, want, changed as (name: string) => boolean);
      const singles = Object.entries(changes(anyTime)).map(([key, value]) => ({ [key]: value }));
      for (const body of [changes(settings), ...singles]) {
        if (Object.keys(body).length > 0) await cloud.update(clusterTemplates, id, body);
      }
    },
  }));

export const clusterTemplateLookup = lookup(clusterTemplate, {
  doc: "Finds one cluster template.",
  filters: [],
  outputs: namesOf(clusterTemplate.fields).filter((name) => name !== "name"),
  fields: { name: string("Its name or id.").required().providerOnly() },
  refine: (rows, { want }) => rows.filter(({ id, name }) => [id, name].includes(want.name)),
});
