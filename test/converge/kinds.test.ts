import { readFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { KINDS_FILE, kindsSource } from "../../scripts/kinds/source.ts";
import { Account } from "../../src/cloud/account.ts";
import { Connection } from "../../src/cloud/connection.ts";
import { Finder } from "../../src/converge/finder.ts";
import * as sw from "../../src/index.ts";
import { KINDS } from "../../src/services/converge.ts";
import { resources } from "../../src/services/index.ts";
import { everyKind, freshCloud } from "./support.ts";

const hasName = ({ resource }) => "name" in resource.fields;

test("the list of kinds is current, and has every type that can be found again", async () => {
  const bare = (text) => text.replace(/[\s,]/g, "");
  expect(bare(readFileSync(KINDS_FILE, "utf8")), "Run: npm run kinds").toBe(bare(await kindsSource()));
  const findable = [...resources.values()].filter(({ list, keys }) => !("none" in list) && keys.by.length > 0);
  expect(KINDS.map(({ resource }) => resource.definition.type).sort()).toEqual(findable.map(({ type }) => type).sort());
  expect(new Set(KINDS.map(({ kind }) => kind.toLowerCase())).size).toBe(KINDS.length);
  // A reference takes the handle of the kind that has its collection's name.
  const misnamed = KINDS.filter(({ kind, resource }) => (resource.definition.collection?.name ?? kind) !== kind);
  expect(misnamed).toEqual([]);
});

// The place is derived from a resource's fields, and a stack would lose its objects if a new field moved it.
test("each kind keeps its mark where existing objects have it", () => {
  const marked = (place) => KINDS.flatMap(({ kind, mark }) => (mark === place ? kind : [])).sort();
  expect(marked("metadata")).toEqual(["backup", "container", "server", "share", "snapshot", "volume"]);
  expect(marked("description")).toEqual(["security group rule"]);
  expect(marked("tags")).toEqual([
    "QoS policy",
    "floating IP",
    "image",
    "listener",
    "load balancer",
    "member",
    "network",
    "pool",
    "port",
    "router",
    "security group",
    "subnet",
    "subnet pool",
    "trunk",
  ]);
});

test("a stack's tags fit the 60 characters that Victoria's Neutron allows", async () => {
  const { sandbox, stack } = await freshCloud();
  await stack(everyKind, "demo", { name: "n".repeat(40) }).apply();
  const writes = sandbox.requests.filter(({ service, path }) => service === "network" && /\/tags\b/.test(path));
  const tags = writes.flatMap(({ path, body }) => body?.tags ?? decodeURIComponent(path.split("/").at(-1)));
  expect(tags).toContainEqual(expect.stringMatching(/^key-pair:/));
  expect(tags.filter((tag) => tag.length > 60)).toEqual([]);
});

test("named() throws for a kind that has no name", () => {
  const nameless = KINDS.filter((kind) => !hasName(kind));
  expect(nameless).toContain(sw.floatingIp);
  for (const kind of nameless) expect(() => sw.named(kind, "a")).toThrow(`has no name: ${kind.kind}.`);
});

test("named() finds each kind that has a name, under any parent", async () => {
  const { sandbox, apply, expectRefused } = await freshCloud();
  const names = new Map();
  const { objects } = await apply((stack) =>
    everyKind({
      add(kind, args, options) {
        if (hasName(kind)) names.set(kind, args.name ?? "web");
        return stack.add(kind, hasName(kind) ? { name: "web", ...args } : args, options);
      },
    }),
  );
  const connection = await Connection.open({}, { env: sandbox.env("demo") });
  onTestFinished(() => connection.close());
  const { projectId } = await connection.identity();
  const find = (kind, name) => new Finder(new Account(connection), projectId).named(sw.named(kind, name));
  for (const kind of names.keys()) {
    const { id } = objects.findLast((each) => each.kind === kind.kind);
    expect(await find(kind, names.get(kind)), kind.kind).toBe(id);
  }

  const second = await apply((s) => {
    const loadbalancer_id = sw.named(sw.loadBalancer, "lb");
    const pool_id = s.add(sw.pool, { name: "other", loadbalancer_id, protocol: "TCP", lb_method: "ROUND_ROBIN" });
    s.add(sw.member, { name: "web", pool_id, address: "10.9.0.90", protocol_port: 80 });
    s.add(sw.member, { pool_id: sw.named(sw.pool, "web"), address: "10.9.0.91", protocol_port: 80 });
  });
  await expect(find(sw.member, "web")).rejects.toThrow(
    new RegExp(`More than one object has name = "web": .*${second.objects[1].id}`),
  );
  await expect(find(sw.member, "")).rejects.toThrow('No member is named ""');
  await expectRefused(
    (s) => s.add(sw.l7Policy, { name: "p", listener_id: sw.named(sw.listener, "wbe"), action: "REJECT" }),
    /No listener is named "wbe"/,
  );
});
