import { expect } from "vitest";
import { scenario } from "../../support/scenario.ts";

const copies = (name, labels) => `
  resource "openstack_blockstorage_volume_v3" "source" {
    name = "${name}"
    size = 1
  }
  resource "openstack_blockstorage_snapshot_v3" "snapshot" {
    volume_id = openstack_blockstorage_volume_v3.source.id
  }
  resource "openstack_blockstorage_backup_v3" "subject" {
    volume_id = openstack_blockstorage_volume_v3.source.id
    ${labels}
  }`;

const restored = (name) => `
  resource "openstack_blockstorage_volume_v3" "from_backup" {
    name      = "${name}-from-backup"
    size      = 1
    backup_id = openstack_blockstorage_backup_v3.subject.id
  }
  resource "openstack_blockstorage_volume_v3" "from_snapshot" {
    name        = "${name}-from-snapshot"
    size        = 1
    snapshot_id = openstack_blockstorage_snapshot_v3.snapshot.id
  }`;

scenario("a backup is relabelled in place, and it and a snapshot are restored into new volumes", {
  steps: [
    {
      hcl: ({ name }) => copies(name, `name = "${name}"\ndescription = "first"\nmetadata = { a = "1", b = "2" }`),
      async check({ fetch, id }) {
        const expected = { volume_id: id("source"), status: "available", size: 1, description: "first" };
        expect(await fetch("subject")).toMatchObject({ ...expected, metadata: { a: "1", b: "2" } });
      },
    },
    {
      hcl: ({ name }) => copies(name, `name = "${name}-kept"\nmetadata = { a = "3" }`) + restored(name),
      updates: ["subject"],
      async check({ fetch, id, name }) {
        const found = await fetch("subject");
        expect([found.name, found.description ?? "", found.metadata]).toEqual([`${name}-kept`, "", { a: "3" }]);
        const status = "available";
        expect(await fetch("from_backup")).toMatchObject({ status, metadata: { src_backup_id: id("subject") } });
        expect(await fetch("from_snapshot")).toMatchObject({ status, snapshot_id: id("snapshot") });
      },
    },
  ],
  recover: [],
});

scenario("backups of one volume take turns, and can be incremental or of a snapshot", {
  needs: ["real"],
  steps: [
    {
      hcl: ({ name }) => `${copies(name, `name = "${name}"`)}
        resource "openstack_blockstorage_backup_v3" "twin" {
          volume_id = openstack_blockstorage_volume_v3.source.id
          container = "${name}"
        }
        resource "openstack_blockstorage_backup_v3" "of_snapshot" {
          volume_id   = openstack_blockstorage_volume_v3.source.id
          snapshot_id = openstack_blockstorage_snapshot_v3.snapshot.id
        }
        resource "openstack_blockstorage_backup_v3" "delta" {
          volume_id   = openstack_blockstorage_volume_v3.source.id
          incremental = true
          depends_on  = [${["subject", "twin", "of_snapshot"].map((it) => `openstack_blockstorage_backup_v3.${it}`)}]
        }`,
      async check({ fetch, id, name }) {
        expect(await fetch("twin")).toMatchObject({ status: "available", container: name, is_incremental: false });
        expect((await fetch("of_snapshot")).snapshot_id).toBe(id("snapshot"));
        expect((await fetch("delta")).is_incremental).toBe(true);
      },
    },
  ],
  recover: ["delta"],
});
