// The kinds that the sandbox lacks or that need an administrator: made, changed, left alone and pruned.
import { expect, onTestFinished, test } from "vitest";
import * as sw from "../../src/index.ts";
import { DISK, fileOf } from "../scenarios/image/support.ts";
import { testCloud, uniqueName } from "../support/cloud.ts";
import { CASES } from "./kind-cases.ts";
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

test("a limit is made only in the login's project, where Keystone lists it", async (context) => {
  if (await cloud.lacks(["admin"])) context.skip();
  const name = uniqueName();
  const open = opener(name, "admin");
  const limited = (project) =>
    open((s) => {
      const service_id = s.add(sw.service, { name, type: name, enabled: false });
      const registered = s.add(sw.registeredLimit, { service_id, resource_name: "widgets", default_limit: 10 });
      const resource_name = registered.attr("resource_name");
      s.add(sw.limit, { project_id: project, service_id, resource_name, resource_limit: 5 });
    });
  expect(errorsOf(await limited(await cloud.projectId("demo")).apply())).toEqual([
    expect.stringContaining("could not find it again"),
  ]);
  const own = await cloud.projectId("admin");
  await ok(limited(own).apply());
  expect(actionsOf(await ok(limited(own).plan()))).toEqual([]);
  expect(actionsOf(await ok(open().apply()))).toHaveLength(3);
});
