// A write that the service accepts and ignores is not a success.
import { expect, test } from "vitest";
import { encode } from "../../src/provider/codec.ts";
import { network } from "../../src/services/network/network.ts";
import { SERVER, showServer, small } from "../services/compute/servers.ts";
import { NETWORK, show } from "../services/network/networking.ts";
import { driver } from "../support/driver.ts";

test("an update that did not take is an error, and the state tells the truth", async () => {
  const d = await driver();
  const it = await d.create(NETWORK, { name: "old", mtu: 1400 });
  d.inject({ method: "PUT", respond: { status: 200, body: { network: await show("networks", it.id) } } });
  const { errors } = await it.tryApply({ name: "old", mtu: 1300 });
  expect([errors, it.state.mtu]).toEqual([[expect.stringContaining("but mtu is 1400, not 1300")], 1400]);
});

test("that holds for what a part writes by its own request", async () => {
  const d = await driver();
  const it = await d.create(SERVER, small);
  d.inject({ path: /metadata$/, respond: { status: 200, body: { metadata: {} } } });
  const { errors } = await it.tryApply({ ...small, metadata: { key: "a secret" } });
  expect(errors).toEqual([expect.stringMatching(/but metadata is not as configured\. Take/)]);
});

test("a replica that shows the change a moment later is waited for", async () => {
  const d = await driver();
  const it = await d.create(SERVER, small);
  const stale = { status: 200, body: { server: await showServer(it.id) } };
  const plan = await it.plan({ ...small, name: "new" });
  d.inject({ method: "GET", path: /servers\/[^/]+$/, times: 2, respond: stale });
  expect((await it.apply({ ...small, name: "new" }, plan)).state.name).toBe("new");
});

test("a create that ignored an argument warns, and keeps its object untainted", async () => {
  const d = await driver();
  const it = d.resource(NETWORK);
  d.inject({
    method: "POST",
    path: /networks$/,
    after: (_, made) => d.sandbox.patch("networks", made.network.id, { name: "" }),
  });
  // The driver would refuse this result, which the engines tolerate.
  const { fields } = network.definition;
  const [plannedState, config] = [(await it.plan({ name: "n" })).planned, { name: "n" }].map((each) =>
    encode(fields, each),
  );
  const request = { typeName: `openstack_${NETWORK}`, plannedState, config, plannedPrivate: new Uint8Array() };
  const reply = await d.provider.applyResourceChange(request);
  expect(reply.diagnostics).toMatchObject([{ severity: 2, detail: expect.stringContaining('name is unset, not "n"') }]);
});
