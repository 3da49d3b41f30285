import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { isAbsent } from "../../src/schema/identity.ts";
import { resources } from "../../src/services/index.ts";
import { testCloud } from "./cloud.ts";
import { findListed } from "./listed.ts";

const SCENARIOS = new URL("../scenarios/", import.meta.url);

test("every type with a list is in a scenario, whose harness checks that list", () => {
  const files = readdirSync(SCENARIOS, { recursive: true, encoding: "utf8" }).filter((file) => file.endsWith(".ts"));
  const text = files.map((file) => readFileSync(new URL(file, SCENARIOS), "utf8")).join("\n");
  const listed = [...resources.values()].filter(({ list }) => !isAbsent(list)).map(({ type }) => type);
  expect(listed.filter((type) => !text.includes(`resource "${type}"`))).toEqual([]);
});

test("a type that is listed under another names one that has a list", () => {
  const reasons = [...resources.values()].flatMap(({ list }) => (isAbsent(list) ? list.none : []));
  const named = reasons.flatMap((reason) => reason.match(/openstack_\w+/g) ?? []);
  expect(named).toContain("openstack_lb_member_v2");
  expect(named.filter((type) => typeof resources.get(type)?.list !== "function")).toEqual([]);
});

test("the list of images has the hidden ones too, and says which are public", async () => {
  const cloud = await testCloud();
  const create = (image) => cloud.http("image", "admin").post("images", image);
  const made = [await create({ os_hidden: true, visibility: "private" }), await create({ visibility: "public" })];
  const instances = made.map(({ id }) => ({ type: "openstack_images_image_v2", attributes: { id } }));
  const projectId = await cloud.projectId("admin");
  expect([...(await findListed(cloud.env("admin"), instances)).values()]).toMatchObject([
    [{ id: made[0].id, projectId, shared: false }],
    [{ id: made[1].id, projectId, shared: true }],
  ]);
});
