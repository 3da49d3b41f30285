// The comparison can fail, and masks no more than chance.
import { expect, test } from "vitest";
import { compareStep } from "./compare.ts";
import { isListed } from "./known.ts";

const PORT = "openstack_networking_port_v2";
const SETTLED = { errors: [], changes: {} };
const uuid = (digit) => "00000000-0000-0000-0000-000000000000".replaceAll("0", digit);

/** Two ports, whose ids, name and drawn address depend on the run. */
function recording(run, attributes = (_ids) => ({}), step = {}) {
  const [name, ids] = [`swtest-0000000${run}`, [uuid(`${run}`), uuid(`${run + 2}`)]];
  const port = { name, all_fixed_ips: [`10.1.0.${run}`], device_id: ids[1], description: "", ...attributes(ids) };
  const instances = [port, {}].map((each, index) => {
    const label = "ab"[index];
    return {
      address: `${PORT}.${label}`,
      name: label,
      type: PORT,
      managed: true,
      attributes: { id: ids[index], ...each },
    };
  });
  const plans = { peer: SETTLED, ours: SETTLED };
  const observed = { hcl: "10.1.0.99", outcome: "applied", actions: {}, instances, objects: {}, plans, ...step };
  return { title: "two ports", name, steps: [observed] };
}

const unlisted = (peer, ours) =>
  compareStep(peer, ours, 0)
    .filter((each) => !isListed(each))
    .map(({ what }) => what.replace("networking_port_v2", "port"));

const planning = (side, action) => ({
  plans: {
    peer: SETTLED,
    ours: SETTLED,
    [side]: { errors: [], changes: { [`${PORT}.a`]: { action, attributes: {} } } },
  },
});

test("ids, the run's name and a drawn address are no difference", () => {
  expect(compareStep(recording(1), recording(2), 0)).toEqual([]);
});

test("nor is the run's name in capitals", () => {
  const shouting = (name) => ({ ...recording(1, () => ({ description: name.toUpperCase() })), name });
  expect(compareStep(shouting("swtest-a0000001"), shouting("swtest-b0000002"), 0)).toEqual([]);
});

test.each([
  ["description", () => ({ description: null })],
  ["device_id", (ids) => ({ device_id: ids[0] })],
  ["all_fixed_ips", () => ({ all_fixed_ips: ["10.1.0.99"] })],
])("another %s is one", (name, attributes) => {
  expect(unlisted(recording(1), recording(2, attributes))).toEqual([`state port.${name}`]);
});

test("so are another action and another object", () => {
  const step = { actions: { [`${PORT}.a`]: "update" }, objects: { [`${PORT}.a`]: {} } };
  expect(unlisted(recording(1), recording(2, undefined, step))).toEqual(["action port", "cloud port"]);
});

test("a plan on the other's state is one, unless the peer does not settle on its own", () => {
  expect(unlisted(recording(1, undefined, planning("ours", "replace")), recording(2))).toEqual([
    "there port.(replace)",
  ]);
  const back = recording(2, undefined, planning("peer", "update"));
  expect(unlisted(recording(1), back)).toEqual(["back port.(update)"]);
  expect(unlisted(recording(1, undefined, planning("peer", "update")), back)).toEqual([]);
});
