import { spawnSync } from "node:child_process";
import { expect, onTestFinished, test, vi } from "vitest";
import { testCloud } from "../support/cloud.ts";
import { startApply } from "./built-provider.ts";

const { sandbox } = await testCloud();
const LONG = { timeout: 120_000 };

test("Ctrl-C saves the ids of creates in flight, and ends a wait that would take an hour", async () => {
  const made = [];
  const after = (_, reply) => made.push((reply.network ?? reply.volume).id);
  let [held, polls] = [0, 0];
  const release = sandbox.inject({ service: "network", method: "POST", stall: true, when: () => ++held > 0 });
  const rewrite = ({ volume }) => volume && ++polls && { volume: { ...volume, status: "creating" } };
  onTestFinished(release);
  onTestFinished(sandbox.inject({ method: "POST", path: /(networks|volumes)$/, after }));
  onTestFinished(sandbox.inject({ path: /volumes\//, method: "GET", rewrite }));
  const { child, printed, finished, savedIds } = await startApply(
    `resource "openstack_networking_network_v2" "a" { count = 3 }
    resource "openstack_blockstorage_volume_v3" "a" {
      size = 1
      timeouts { create = "1h" }
    }`,
  );
  await vi.waitUntil(() => held === 3 && polls > 1, LONG);
  process.kill(-child.pid, "SIGINT");
  // The wait has ended, so the provider has been told to stop. Only now are the creates answered.
  await printed("apply_errored");
  release();
  expect(await finished).toEqual({ status: 1, output: expect.stringContaining("Interrupted") });
  expect(made).toHaveLength(4);
  expect(savedIds().sort()).toEqual(made.sort());
});

test("the provider does not outlive a killed engine", async () => {
  let held = false;
  onTestFinished(sandbox.inject({ service: "network", method: "POST", stall: true, when: () => (held = true) }));
  const { child } = await startApply('resource "openstack_networking_network_v2" "a" {}');
  await vi.waitUntil(() => held, LONG);
  const living = () =>
    spawnSync("ps", ["-A", "-o", "pid=,ppid=,stat="], { encoding: "utf8" })
      .stdout.split("\n")
      .map((line) => line.trim().split(/\s+/))
      .filter(([, , state]) => !state?.startsWith("Z"));
  const providers = living().flatMap(([pid, parent]) => (Number(parent) === child.pid ? [pid] : []));
  expect(providers).not.toEqual([]);
  child.kill("SIGKILL");
  await expect.poll(() => living().filter(([pid]) => providers.includes(pid)), LONG).toEqual([]);
});
