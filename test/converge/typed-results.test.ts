import { expect, test } from "vitest";
import { attributesOf } from "../../src/converge/attributes.ts";
import * as sw from "../../src/index.ts";
import { block, string } from "../../src/schema/field.ts";
import { freshCloud } from "./support.ts";

test("a handle finds its own entry, which shows no more than the report", async () => {
  const cloud = await freshCloud();
  const stack = cloud.stack(() => {});
  const net = stack.add(sw.network, { name: "net" });
  const dependsOn = [stack.add(sw.subnet, { name: "sub", network_id: net, cidr: "10.9.0.0/24" })];
  const [a, b] = ["a", "b"].map((name) => stack.add(sw.port, { name, network_id: net }, { label: "nic", dependsOn }));
  const key = stack.add(sw.keyPair, { name: "key" });
  const vm = stack.add(sw.server, {
    name: "vm",
    image_name: "cirros",
    flavor_name: "m1.tiny",
    network: [{ port: a }],
    admin_pass: "hunter2",
    user_data: "hunter2",
    metadata: { token: "hunter2" },
  });
  expect(sw.resultOf(await stack.plan(), a)).toMatchObject({ action: "create", attributes: undefined });

  const report = await stack.apply();
  expect(sw.resultOf(report, b).attributes).toMatchObject({
    name: "b",
    description: undefined,
    network_id: sw.resultOf(report, net).id,
    all_fixed_ips: [expect.stringMatching(/^10\.9\.0\./)],
    allowed_address_pairs: [],
  });
  expect(sw.resultOf(report, vm).attributes.metadata).toEqual({ token: sw.SENSITIVE });
  expect(JSON.stringify(sw.resultOf(report, vm))).not.toContain("hunter2");
  const { attributes, secrets } = sw.resultOf(report, key);
  expect(secrets.private_key).toContain("PRIVATE KEY");
  expect(attributes).not.toHaveProperty("private_key");

  const copy = JSON.parse(JSON.stringify(report));
  expect(sw.resultsOf(copy, sw.port)).toEqual([sw.resultOf(report, a), sw.resultOf(report, b)]);
  expect(() => sw.resultOf(copy, a)).toThrow("no entry for nic");
});

test("a secret inside a block is masked, and a required value that the cloud hides is empty", () => {
  const user = block("", { name: string(""), phrase: string("").sensitive() }).list();
  const kind = { resource: { fields: { user, host: string("").required() } } };
  expect(attributesOf(kind, { id: "1", user: [{ name: "a", phrase: "b" }], host: null })).toEqual({
    id: "1",
    user: [{ name: "a", phrase: sw.SENSITIVE }],
    host: "",
  });
});
