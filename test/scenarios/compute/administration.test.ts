import { expect } from "vitest";
import { scenario } from "../../support/scenario.ts";
import { fileOf } from "../image/support.ts";

const pick = (first, one, other) => (first ? one : other);

const volumes = ({ name, project }, first) => `
  resource "openstack_blockstorage_volume_type_v3" "private" {
    name        = "${name}-${pick(first, "a", "b")}"
    description = "${pick(first, "first", "second")}"
    extra_specs = ${pick(first, '{ "a:kept" = "1", "a:dropped" = "2" }', '{ "a:kept" = "3" }')}
  }
  resource "openstack_blockstorage_volume_type_v3" "opened" {
    name      = "${name}-opened"
    is_public = ${!first}
  }
  resource "openstack_blockstorage_volume_type_access_v3" "type_access" {
    volume_type_id = openstack_blockstorage_volume_type_v3.private.id
    project_id     = "${project}"
  }
  resource "openstack_blockstorage_qos_v3" "qos" {
    name     = "${name}"
    consumer = "${pick(first, "front-end", "both")}"
    specs    = ${pick(first, "{ read_iops_sec = 100, write_iops_sec = 50 }", "{ read_iops_sec = 200 }")}
  }
  resource "openstack_blockstorage_qos_association_v3" "association" {
    qos_id         = openstack_blockstorage_qos_v3.qos.id
    volume_type_id = openstack_blockstorage_volume_type_v3.private.id
  }
  resource "openstack_blockstorage_quotaset_v3" "volume_quota" {
    project_id           = "${project}"
    volumes              = ${pick(first, 3, 0)}
    snapshots            = 4
    gigabytes            = 50
    per_volume_gigabytes = 6
    backups              = 7
    backup_gigabytes     = 80
    groups               = -1
    ${pick(first, "", 'volume_type_quota = { "volumes_${openstack_blockstorage_volume_type_v3.opened.name}" = 2 }')}
  }`;

const COMPUTE_LIMITS = {
  cores: 11,
  ram: 1200,
  key_pairs: 13,
  metadata_items: 14,
  server_groups: 15,
  server_group_members: 16,
  injected_files: 17,
  injected_file_content_bytes: 1800,
  injected_file_path_bytes: 190,
  fixed_ips: 20,
  floating_ips: 21,
  security_groups: 22,
  security_group_rules: 23,
};

// The aggregate with the host has no zone and no metadata, so that it does not steer other tests' servers.
const compute = ({ name, project, host }, first) => `
  resource "openstack_compute_aggregate_v2" "zoned" {
    name     = "${name}-${pick(first, "a", "b")}"
    zone     = "${name}-${pick(first, "east", "west")}"
    metadata = ${pick(first, '{ kept = "1", dropped = "2" }', '{ kept = "3" }')}
  }
  resource "openstack_compute_aggregate_v2" "left" {
    name  = "${name}-left"
    hosts = ${pick(first, `["${host}"]`, "[]")}
  }
  resource "openstack_compute_aggregate_v2" "joined" {
    name  = "${name}-joined"
    hosts = ${pick(first, "[]", `["${host}"]`)}
  }
  resource "openstack_compute_flavor_v2" "flavor" {
    name  = "${name}"
    ram   = 64
    vcpus = 1
    disk  = 0
  }
  resource "openstack_compute_flavor_access_v2" "flavor_access" {
    flavor_id = openstack_compute_flavor_v2.flavor.id
    tenant_id = "${project}"
  }
  resource "openstack_compute_quotaset_v2" "compute_quota" {
    project_id = "${project}"
    instances  = ${pick(first, 3, 0)}
    ${Object.entries(COMPUTE_LIMITS)
      .map(([key, value]) => `${key} = ${value}`)
      .join("\n")}
  }`;

const images = ({ name, project, other, file }, first) => `
  resource "openstack_images_image_v2" "image" {
    name             = "${name}"
    container_format = "bare"
    disk_format      = "raw"
    visibility       = "shared"
    local_file_path  = "${file}"
  }
  resource "openstack_images_image_access_v2" "offer" {
    image_id  = openstack_images_image_v2.image.id
    member_id = "${project}"
  }
  resource "openstack_images_image_access_accept_v2" "answer" {
    image_id  = openstack_images_image_v2.image.id
    member_id = openstack_images_image_access_v2.offer.member_id
    status    = "${pick(first, "accepted", "pending")}"
  }
  resource "openstack_images_image_access_v2" "imposed" {
    image_id  = openstack_images_image_v2.image.id
    member_id = "${other}"
    status    = "${pick(first, "accepted", "rejected")}"
  }`;

const everything = (context, first) => [volumes, compute, images].map((each) => each(context, first)).join("");

const additions = ({ name, hypervisor }) => `
  resource "openstack_blockstorage_volume_v3" "volume" {
    name = "${name}"
    size = 1
  }
  resource "openstack_blockstorage_volume_attach_v3" "export" {
    volume_id   = openstack_blockstorage_volume_v3.volume.id
    host_name   = "backup-1"
    device      = "/dev/sdb"
    attach_mode = "ro"
    initiator   = "iqn.2024-01.com.example:backup-1"
    ip_address  = "192.0.2.20"
    multipath   = true
    os_type     = "linux2"
    platform    = "x86_64"
    wwnn        = "20000090fa000001"
    wwpn        = ["10000090fa000001"]
  }
  data "openstack_compute_aggregate_v2" "aggregate" { name = openstack_compute_aggregate_v2.zoned.name }
  data "openstack_compute_aggregate_v2" "hosts" { name = openstack_compute_aggregate_v2.joined.name }
  data "openstack_compute_hypervisor_v2" "hypervisor" { hostname = "${hypervisor.hypervisor_hostname}" }
  data "openstack_compute_limits_v2" "limits" { project_id = openstack_compute_quotaset_v2.compute_quota.project_id }
  data "openstack_compute_quotaset_v2" "compute" { project_id = openstack_compute_quotaset_v2.compute_quota.project_id }
  data "openstack_blockstorage_quotaset_v3" "volume" {
    project_id = openstack_blockstorage_quotaset_v3.volume_quota.project_id
  }`;

const quotaOf = async ({ http, project }, service) => (await http(service).get(`os-quota-sets/${project}`)).quota_set;

scenario("volume types, aggregates, quotas and what projects may use", {
  needs: ["real", "admin", "compute", "volume", "image"],
  async given({ name, http, defer }) {
    const newProject = async (suffix) => {
      const { id } = (await http("identity").post("projects", { project: { name: `${name}-${suffix}` } })).project;
      defer(() => http("identity").delete(`projects/${id}`));
      return id;
    };
    const [project, other] = [await newProject("one"), await newProject("other")];
    for (const service of ["compute", "volume"] as const) defer(() => http(service).delete(`os-quota-sets/${project}`));
    const [hypervisor] = (await http("compute").get("os-hypervisors/detail")).hypervisors;
    return { project, other, hypervisor, host: hypervisor.service.host, file: fileOf("disk") };
  },
  steps: [
    {
      hcl: (context) => everything(context, true),
      import: true,
      async check(context) {
        const { name, host, fetch, id } = context;
        expect(await fetch("private")).toMatchObject({
          name: `${name}-a`,
          description: "first",
          is_public: false,
          qos_specs_id: id("qos"),
          extra_specs: { "a:kept": "1", "a:dropped": "2" },
        });
        expect(await fetch("qos")).toMatchObject({
          consumer: "front-end",
          specs: { read_iops_sec: "100", write_iops_sec: "50" },
        });
        expect(await fetch("zoned")).toMatchObject({
          availability_zone: `${name}-east`,
          metadata: { kept: "1", dropped: "2" },
        });
        expect((await fetch("left")).hosts).toEqual([host]);
        expect([await fetch("offer"), await fetch("imposed")]).toMatchObject([
          { status: "accepted" },
          { status: "accepted" },
        ]);
        expect(await quotaOf(context, "compute")).toMatchObject({ ...COMPUTE_LIMITS, instances: 3 });
        expect(await quotaOf(context, "volume")).toMatchObject({
          volumes: 3,
          snapshots: 4,
          gigabytes: 50,
          per_volume_gigabytes: 6,
          backups: 7,
          backup_gigabytes: 80,
          groups: -1,
        });
      },
    },
    {
      hcl: (context) => everything(context, false) + additions(context),
      updates: ["private", "opened", "qos", "volume_quota", "zoned", "left", "joined", "compute_quota", "answer"],
      async check(context) {
        const { name, host, hypervisor, project, fetch, state, id } = context;
        const [type, qos, zoned] = [await fetch("private"), await fetch("qos"), await fetch("zoned")];
        expect([type.name, type.description, type.extra_specs]).toEqual([`${name}-b`, "second", { "a:kept": "3" }]);
        expect((await fetch("opened")).is_public).toBe(true);
        expect([qos.consumer, qos.specs]).toEqual(["both", { read_iops_sec: "200" }]);
        expect([zoned.name, zoned.metadata]).toEqual([`${name}-b`, { kept: "3", availability_zone: `${name}-west` }]);
        expect([(await fetch("left")).hosts, (await fetch("joined")).hosts]).toEqual([[], [host]]);
        expect([(await fetch("offer")).status, (await fetch("imposed")).status]).toEqual(["pending", "rejected"]);
        expect(await fetch("export")).toMatchObject({ host_name: "backup-1", device: "/dev/sdb" });
        expect(state("export").driver_volume_type).toMatch(/\w/);
        expect(await quotaOf(context, "volume")).toMatchObject({ volumes: 0, [`volumes_${name}-opened`]: 2 });

        expect(state("data.aggregate")).toMatchObject({ id: id("zoned"), zone: `${name}-west` });
        expect([state("data.aggregate").metadata, state("data.hosts").hosts]).toEqual([{ kept: "3" }, [host]]);
        expect(state("data.hypervisor")).toMatchObject({
          id: String(hypervisor.id),
          host_ip: hypervisor.host_ip,
          type: hypervisor.hypervisor_type,
          vcpus: hypervisor.vcpus,
          memory: hypervisor.memory_mb,
          disk: hypervisor.local_gb,
        });
        const quotaId = `${project}/${state("compute_quota").region}`;
        expect(state("data.compute")).toMatchObject({ ...COMPUTE_LIMITS, id: quotaId, instances: 0 });
        expect(state("data.limits")).toMatchObject({ id: quotaId, max_total_cores: 11, max_total_ram_size: 1200 });
        expect(state("data.volume")).toMatchObject({
          id: quotaId,
          volumes: 0,
          volume_type_quota: { [`volumes_${name}-opened`]: "2" },
        });
      },
    },
  ],
  // The first step is imported. An attachment to a host cannot be.
  import: false,
  recover: ["type_access", "qos", "flavor_access", "joined", "imposed", "export"],
});
