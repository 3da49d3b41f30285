// The sweep is worth something only if its checks can fail. Here the cloud is made to go wrong behind a correct provider.
import { expect, test } from "vitest";
import { encode } from "../../src/provider/codec.ts";
import { providerBlock } from "../../src/provider/provider-block.ts";
import type { Fault } from "../../src/sandbox/index.ts";
import { testCloud } from "../support/cloud.ts";
import { driver, type Instance } from "../support/driver.ts";
import { Operation } from "./operation.ts";
import { meetRival } from "./rival.ts";
import type { Finding } from "./tally.ts";

const NETWORK = "networking_network_v2";

/** The flaws that the sweep finds in the first write of `work` when `fault` strikes it. */
async function flawsOf(
  work: (d) => Promise<unknown>,
  fault: Fault | ((operation) => Promise<Finding[]>),
): Promise<string[]> {
  const d = await driver();
  const configure = { terraformVersion: "1.11.0", config: encode(providerBlock.fields, {}) };
  const setting = { sandbox: d.sandbox, options: { env: d.sandbox.env() }, configure };
  let flaws: string[] = [];
  d.provider.applyResourceChange = async (request) => {
    const operation = new Operation(setting, request);
    const clean = await operation.run();
    const findings =
      typeof fault === "function"
        ? await fault(operation)
        : operation.judge(clean, await operation.run({ times: 1, ...fault }));
    flaws = findings.map(({ flaw }) => flaw);
    clean.cloud.restore();
    return clean.reply;
  };
  await work(d);
  return flaws;
}

const neutron = async () => (await testCloud()).http("network");
const create = (d): Promise<Instance> => d.create(NETWORK, { name: "n" });
const POST = { method: "POST", path: /networks$/ };

test("a fault that passes leaves no flaw", async () => {
  expect(await flawsOf(create, { ...POST, respond: { status: 503 } })).toEqual([]);
});

test("a network that is made twice is a duplicate, and its segment an orphan", async () => {
  const after = async () => (await neutron()).post("networks", { network: { name: "n" } });
  expect(await flawsOf(create, { ...POST, after })).toEqual(["duplicates", "orphans"]);
});

test("a network that no state holds is an orphan, as is its segment", async () => {
  expect(await flawsOf(create, { ...POST, loseReply: 403 })).toEqual(["failed runs", "orphans", "orphans"]);
});

test("a delete that is only acknowledged leaves an orphan", async () => {
  const group = await (await driver()).create("compute_servergroup_v2", { name: "g", policies: ["affinity"] });
  expect(await flawsOf((d) => group.in(d).destroy(), { method: "DELETE", respond: { status: 204 } })).toEqual([
    "orphans",
  ]);
});

test("a write that is undone is a lost update, and the state no longer agrees", async () => {
  const network = await create(await driver());
  const after = async () => (await testCloud()).sandbox?.patch("networks", network.id, { name: "n" });
  const flaws = await flawsOf((d) => network.in(d).apply({ name: "m" }), { method: "PUT", after });
  expect(flaws).toEqual(["lost updates", "wrong states"]);
});

test("taking a rival's object is found", async () => {
  const taking = (operation) =>
    meetRival(operation, ({ before }) => {
      const body = {};
      const answerWithRivals = async (request) => {
        const { state } = await before(request);
        Object.assign(body, await (await neutron()).get(`networks/${state.id}`));
      };
      return operation.run({ ...POST, times: 1, before: answerWithRivals, respond: { status: 201, body } });
    });
  expect(await flawsOf(create, taking)).toContain("objects taken");
});

test("taking an older twin for the new object is found", async () => {
  const twin = await create(await driver());
  const body = await (await neutron()).get(`networks/${twin.id}`);
  expect(await flawsOf(create, { ...POST, loseReply: { status: 201, body } })).toEqual([
    "lost updates",
    "wrong states",
  ]);
});
