import { expect, onTestFinished, test, vi } from "vitest";
import * as sw from "../../src/index.ts";
import { errorsOf, freshCloud, isOnPool, refusal } from "./support.ts";

const chain = (s) => s.add(sw.subnet, { name: "s", network_id: s.add(sw.network, { name: "n" }), cidr: "10.0.0.0/24" });
const count = async (neutron, path) => (await neutron.get(path))[path.replace(/\?.*/, "")].length;

/** Moves the monotonic timer on, as a suspended machine or a long outage does. */
function skipTime(ms) {
  const now = performance.now.bind(performance);
  const spy = vi.spyOn(performance, "now").mockImplementation(() => now() + ms);
  onTestFinished(() => spy.mockRestore());
}

test("a second run waits for the first, and then plans afresh", async () => {
  const { sandbox, stack, neutron } = await freshCloud();
  const patient = () => stack(chain, "demo", { backoffMs: 250 });
  const release = sandbox.inject({ method: "POST", path: /networks$/, stall: true, times: 1 });
  let second: Promise<sw.Report> | undefined;
  const onEvent = ({ type }) => {
    if (type === "started") second ??= patient().apply({ onLockWait: release });
  };
  expect(await patient().apply({ onEvent })).toMatchObject({ ok: true, changed: true });
  expect(await second).toMatchObject({ ok: true, changed: false });
  expect([await count(neutron, "networks?name=n"), await count(neutron, "subnetpools")]).toEqual([1, 0]);
});

test.each([
  ["goes on if its lock is still there", false, []],
  ["writes no more if its lock is gone", true, [expect.stringContaining("lost the stack's lock")]],
])("a run that has not renewed in time %s", async (_, isTaken, errors) => {
  const { sandbox, stack, neutron } = await freshCloud();
  const onEvent = ({ type, object }) => {
    if (type !== "started" || object.kind !== "subnet") return;
    if (isTaken) sandbox.inject({ method: "PUT", when: isOnPool, respond: refusal(404) });
    skipTime(60_000);
  };
  expect(errorsOf(await stack(chain).apply({ onEvent }))).toEqual(errors);
  expect(await count(neutron, "subnets?name=s")).toBe(isTaken ? 0 : 1);
});

test("a lock whose reply was lost leaves no twin", async () => {
  const { sandbox, apply, neutron } = await freshCloud();
  sandbox.inject({ method: "POST", when: isOnPool, loseReply: "reset", times: 2 });
  await apply(chain);
  expect(await count(neutron, "subnetpools")).toBe(0);
});

test("a login that may not lock writes nothing, unless it is told to do without", async () => {
  const { sandbox, stack, neutron } = await freshCloud();
  sandbox.inject({ when: isOnPool, respond: refusal(403) });
  expect(errorsOf(await stack(chain).apply())[0]).toMatch(/Cannot lock the stack.*--no-lock/s);
  expect(await count(neutron, "networks?name=n")).toBe(0);
  expect(await stack(chain).apply({ lock: false })).toMatchObject({ ok: true, changed: true });
});
