// The kinds that the sandbox lacks or that need an administrator: made, changed, left alone and pruned.
import { expect, onTestFinished, test } from "vitest";
import * as sw from "../../src/index.ts";
import { DISK, fileOf } from "../scenarios/image/support.ts";
import { testCloud, uniqueName } from "../support/cloud.ts";
import { actionsOf } from "./nodes.ts";
import { errorsOf, ok } from "./support.ts";

const cloud = await testCloud();

function opener(name, user) {
  const open = (declare = (_) => {}) => {
    const stack = new sw.Stack({ name, env: cloud.env(user) });
    declare(stack);
    return stack;
  };
  onTestFinished(async () => void (await open().destroy({ deleteData: true })));
  return open;
}

const CASES = {
  "containers and objects": [
    ["object-store"],
    (s, name, text) => {
      const box = s.add(sw.container, { name, metadata: { team_name: text } });
      s.add(sw.storageObject, {
        container_name: box.attr("name"),
        name: "a/b",
        content: "hush",
        metadata: { k: text },
      });
    },
    2,
  ],
  "trunks, pools and routes": [
    ["extension:trunk"],
    (s, name, description) => {
      const network_id = s.add(sw.network, { name });
      const subnet_id = s.add(sw.subnet, { name, network_id, cidr: "10.5.0.0/24" });
      s.add(sw.trunk, { name, description, port_id: s.add(sw.port, { name, network_id }) });
      s.add(sw.subnetRoute, { subnet_id, destination_cidr: "10.6.0.0/24", next_hop: "10.5.0.9" });
      s.add(sw.subnetPool, { name, description, prefixes: ["10.7.0.0/16"] });
      s.add(sw.addressScope, { name, ip_version: 4 });
    },
    0,
  ],
  "images and secrets": [
    ["key-manager"],
    (s, name, text, local_file_path) => {
      s.add(sw.image, { name, container_format: "bare", disk_format: "raw", local_file_path, tags: [text] });
      s.add(sw.secret, { name, payload: "hush", payload_content_type: "text/plain", metadata: { k: text } });
    },
    2,
  ],
  "identity and quotas": [
    ["admin"],
    (s, name, description) => {
      const project_id = s.add(sw.project, { name, description });
      const user_id = s.add(sw.user, { name, description, password: "hush-Hush-1" });
      s.add(sw.membership, { user_id, group_id: s.add(sw.group, { name }) });
      s.add(sw.roleAssignment, { user_id, project_id, role_id: s.add(sw.role, { name }) });
      s.add(sw.networkQuota, { project_id: project_id.id, port: description.length });
      s.add(sw.qosBandwidthLimitRule, {
        qos_policy_id: s.add(sw.qosPolicy, { name }),
        max_kbps: description.length,
        direction: "egress",
      });
    },
    1,
  ],
};

test.for(Object.keys(CASES))("%s", async (title, context) => {
  const [needs, declare, holdingData] = CASES[title];
  if (await cloud.lacks(needs)) context.skip();
  const name = uniqueName();
  const open = opener(name, needs.includes("admin") ? "admin" : "demo");
  const file = fileOf(DISK);
  const saying = (text) => open((s) => declare(s, name, text, file));
  const made = await ok(saying("first").apply());
  expect(JSON.stringify(made)).not.toMatch(/hush|stackwright-stack/i);
  expect(actionsOf(await ok(saying("first").plan()))).toEqual([]);
  const changed = await ok(saying("second").apply());
  expect(changed.objects.map(({ id, mark }) => [id, mark])).toEqual(made.objects.map(({ id }) => [id, "own"]));
  expect([changed.changed, actionsOf(await ok(saying("second").plan()))]).toEqual([true, []]);
  const pruned = await ok(open().apply());
  expect(actionsOf(pruned).filter((each) => each.includes(" held "))).toHaveLength(holdingData);
  const kinds = ({ objects }) => objects.flatMap(({ kind }) => (kind.endsWith("quota") ? [] : kind)).sort();
  expect(kinds(pruned)).toEqual(kinds(made));
  await ok(open().apply({ deleteData: true }));
  expect(new Set((await ok(saying("first").plan())).objects.map(({ action }) => action))).toEqual(new Set(["create"]));
});

test("a container that exists is not taken over, also where the stack once had one of its name", async (context) => {
  if (await cloud.lacks(["object-store"])) context.skip();
  const [name, swift] = [uniqueName(), cloud.http("object-store")];
  const open = opener(name, "demo");
  await ok(open((s) => s.add(sw.container, { name })).apply());
  await swift.delete(name);
  await swift.put(name);
  onTestFinished(() => swift.delete(name));
  const opened = open((s) => s.add(sw.container, { name, container_read: ".r:*" }));
  expect(errorsOf(await opened.apply())).toEqual([expect.stringMatching(/--adopt|exists already/)]);
  expect(actionsOf(await ok(open().destroy()))).toEqual([]);
});
