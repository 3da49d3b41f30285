import { writeFileSync } from "node:fs";
import { expect } from "vitest";
import { signingMetadata } from "../../support/objects/object-store.ts";
import { scenario } from "../../support/scenario.ts";
import { fileOf } from "../image/support.ts";

const containers = (name, second) => `
  resource "openstack_objectstorage_account_v1" "account" {
    metadata = { ${second ? `${name}-b = "two"` : `${name}-a = "one"`} }
  }
  resource "openstack_objectstorage_container_v1" "archive" {
    name           = "${name}-archive"
    storage_policy = "policy-0"
  }
  resource "openstack_objectstorage_container_v1" "subject" {
    name            = "${name}-site"
    content_type    = "text/plain"
    container_read  = "${second ? ".r:*,.rlistings" : ".r:example.org"}"
    container_write = ${second ? "null" : '"team:ada"'}
    metadata        = { Owner = "${second ? "web" : "ops"}" }
    versioning      = ${second ? "true" : "null"}
    dynamic "versioning_legacy" {
      for_each = ${second ? "[]" : "[1]"}
      content {
        type     = "history"
        location = openstack_objectstorage_container_v1.archive.name
      }
    }
  }`;

scenario("an account and its containers", {
  needs: ["object-store", "swift:object_versioning"],
  steps: [
    {
      hcl: ({ name }) => containers(name, false),
      async check({ fetch, name }) {
        expect((await fetch("account"))[`x-account-meta-${name}-a`]).toBe("one");
        expect(await fetch("subject")).toMatchObject({
          "x-container-write": "team:ada",
          "x-history-location": `${name}-archive`,
        });
      },
    },
    {
      hcl: ({ name }) => containers(name, true),
      updates: ["account", "subject"],
      async check({ fetch, name }) {
        expect(await fetch("account")).not.toHaveProperty(`x-account-meta-${name}-a`);
        const headers = await fetch("subject");
        expect(headers).toMatchObject({
          "x-container-read": ".r:*,.rlistings",
          "x-container-meta-owner": "web",
          "x-versions-enabled": "True",
        });
        expect(headers).not.toHaveProperty("x-container-write");
        expect(headers).not.toHaveProperty("x-history-location");
      },
    },
  ],
});

const access = (read, write) => ({
  hcl: ({ name }) => `
    resource "openstack_objectstorage_account_v1" "account" {
      metadata = { ${name}-readers = "${read.length}" }
    }
    resource "openstack_objectstorage_container_v1" "subject" {
      name            = "${name}"
      container_read  = "${read.join(",")}"
      container_write = ${JSON.stringify(write)}
    }`,
  async check({ fetch, name }) {
    expect((await fetch("account"))[`x-account-meta-${name}-readers`]).toBe(String(read.length));
    const headers = await fetch("subject");
    expect(headers["x-container-read"].split(",").sort()).toEqual(read.toSorted());
    expect(headers["x-container-write"] ?? null).toBe(write);
  },
});

scenario("a container's access lists, in an order that Ceph does not keep", {
  needs: ["object-store"],
  steps: [
    access(["web:*", "team:ada"], "team:ada"),
    { ...access([".rlistings", ".r:*", ".r:-example.org"], null), updates: ["account", "subject"] },
  ],
  recover: [],
});

const objects = ({ name, file, keys }, text) => `
  resource "openstack_objectstorage_container_v1" "files" {
    name     = "${name}"
    metadata = ${JSON.stringify(keys)}
  }
  locals { container = openstack_objectstorage_container_v1.files.name }
  resource "openstack_objectstorage_object_v1" "subject" {
    container_name      = local.container
    name                = "parts/1"
    content             = "${text}"
    content_type        = "text/markdown"
    content_disposition = "inline"
    content_encoding    = "identity"
    delete_at           = "2099-01-01T02:00:00+02:00"
    metadata            = { draft = "${text}" }
  }
  resource "openstack_objectstorage_object_v1" "file" {
    container_name      = local.container
    name                = "main.json"
    source              = "${file}"
    etag                = filemd5("${file}")
    detect_content_type = true
  }
  resource "openstack_objectstorage_object_v1" "copy" {
    container_name = local.container
    name           = "copy"
    copy_from      = openstack_objectstorage_object_v1.subject.id
  }
  resource "openstack_objectstorage_object_v1" "whole" {
    container_name  = local.container
    name            = "whole"
    object_manifest = "\${local.container}/parts/"
    delete_after    = 3600
    depends_on      = [openstack_objectstorage_object_v1.subject]
  }
  resource "openstack_objectstorage_tempurl_v1" "link" {
    container  = local.container
    object     = openstack_objectstorage_object_v1.whole.name
    ttl        = 3600
    digest     = "sha256"
    regenerate = true
  }`;

const holds =
  (text) =>
  async ({ fetch, http, name }) => {
    expect(await fetch("subject")).toMatchObject({
      "content-type": "text/markdown",
      "content-disposition": "inline",
      "content-encoding": "identity",
      "x-delete-at": "4070908800",
      "x-object-meta-draft": text,
    });
    expect((await fetch("file"))["content-type"]).toBe("application/json");
    expect(await http("object-store").get(`${name}/copy`)).toBe("first");
    expect(await fetch("link")).toEqual({ text });
  };

scenario("objects and a temporary URL", {
  needs: ["object-store"],
  import: false, // a URL has none, and an imported object is uploaded again: see object-storage.real.test.ts
  given: async ({ cloud }) => ({ file: fileOf("first"), keys: await signingMetadata(cloud, "Temp-URL-Key") }),
  steps: [
    { hcl: (given) => objects(given, "first"), check: holds("first") },
    {
      outside: async ({ file }) => writeFileSync(file, "second"),
      hcl: (given) => objects(given, "second"),
      updates: ["subject", "file"],
      check: holds("second"),
    },
  ],
});
