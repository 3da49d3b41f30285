import { expect } from "vitest";
import { deleteAndWait } from "../../support/objects/volume.ts";
import { scenario } from "../../support/scenario.ts";
import { cirrosId, make } from "./support.ts";

const volumes = ({ name, imageId }, body) => `
  data "openstack_blockstorage_availability_zones_v3" "zones" {}
  data "openstack_blockstorage_snapshot_v3" "snapshot" {
    name        = "snapshot-${name.slice(-8)}"
    most_recent = true
  }
  resource "openstack_blockstorage_volume_v3" "subject" {
    name              = "${name}"
    image_id          = "${imageId}"
    availability_zone = data.openstack_blockstorage_availability_zones_v3.zones.names[0]
    ${body}
  }
  resource "openstack_blockstorage_volume_v3" "copy" {
    name        = "${name}-copy"
    size        = data.openstack_blockstorage_snapshot_v3.snapshot.size
    snapshot_id = data.openstack_blockstorage_snapshot_v3.snapshot.id
    metadata    = { run = "${name}" }
    scheduler_hints {
      same_host = [data.openstack_blockstorage_snapshot_v3.snapshot.volume_id]
    }
  }
  data "openstack_blockstorage_volume_v3" "found" {
    metadata = openstack_blockstorage_volume_v3.copy.metadata
    depends_on = [openstack_blockstorage_volume_v3.copy]
  }`;

scenario("a volume grows and is retyped in place", {
  async given({ http, name, defer, cloud }) {
    const [cinder, suffix] = [http("volume"), name.slice(-8)];
    let type = "__DEFAULT__";
    if (!(await cloud.lacks(["admin"]))) {
      const admin = http("volume", "admin");
      const { id } = (await admin.post("types", { volume_type: { name } })).volume_type;
      defer(() => admin.delete(`types/${id}`));
      type = name;
    }
    const volume_id = await make(cinder, "volume", { name: `source-${suffix}`, size: 1 });
    defer(() => deleteAndWait(cinder, `volumes/${volume_id}`));
    const snapshotId = await make(cinder, "snapshot", { name: `snapshot-${suffix}`, volume_id });
    defer(() => deleteAndWait(cinder, `snapshots/${snapshotId}`));
    return { imageId: await cirrosId(http("image")), snapshotId, type };
  },
  steps: [
    {
      hcl: (given) => volumes(given, `size = 1\ndescription = "first"\nmetadata = { a = "1", b = "2" }`),
      async check({ fetch, state, id, snapshotId }) {
        expect(await fetch("subject")).toMatchObject({ size: 1, bootable: "true", metadata: { a: "1", b: "2" } });
        expect((await fetch("copy")).snapshot_id).toBe(snapshotId);
        expect(state("data.found")).toMatchObject({ id: id("copy"), size: 1, bootable: "false", status: "available" });
      },
    },
    {
      hcl: (given) => volumes(given, `size = 2\nmetadata = { a = "3" }\nvolume_type = "${given.type}"`),
      updates: ["subject"],
      async check({ fetch, type }) {
        const { metadata, ...volume } = await fetch("subject");
        expect(metadata).toEqual({ a: "3" });
        expect(volume).toMatchObject({ size: 2, volume_type: type });
        expect(volume.description ?? "").toBe("");
      },
    },
  ],
});
