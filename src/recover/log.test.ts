import { expect, test } from "vitest";
import { createsIn } from "./log.ts";

const NET = "openstack_networking_network_v2";

test("plain output is read through colours and timestamps, and not from quoted text", () => {
  const lines = [
    `12:00:01 \u001b[0m\u001b[1mmodule.a["x: y"].${NET}.n[0]: Creation complete after 1s [id=one]\u001b[0m`,
    `[2027-01-02T03:04:05Z] ${NET}.flying: Creating...`,
    `${NET}.gone: Creation complete after 0s [id=two]`,
    `${NET}.gone: Destroying... [id=two]`,
    `terraform_data.x (local-exec): ${NET}.quoted: Creation complete after 0s [id=three]`,
    `${NET}.flying: Creation complete after 0s [id=torn`,
  ];
  expect([...createsIn("log", lines.join("\r\n"))]).toEqual([
    [`module.a["x: y"].${NET}.n[0]`, "one"],
    [`${NET}.flying`, undefined],
  ]);
});

test("JSON output is read, and any other file is refused", () => {
  const event = (type, name, action, id_value) =>
    JSON.stringify({
      "@level": "info",
      type,
      hook: { resource: { addr: `${NET}.${name}`, resource_type: NET }, action, id_value },
    });
  const lines = [
    `12:00:01 ${event("apply_complete", "a", "create", "new")}`,
    event("apply_start", "a", "delete", "deposed"),
    event("apply_complete", "b", "update", "old"),
  ];
  expect([...createsIn("log", lines.join("\n"))]).toEqual([[`${NET}.a`, "new"]]);
  expect(() => createsIn("notes.txt", "hello")).toThrow("notes.txt is not the output of an apply");
});
