// The test cloud's only host cannot join a zone while other tests boot servers, so Nova is scripted here.
import { expect, test } from "vitest";
import { driver } from "../../support/driver.ts";
import { reply, serve } from "../../support/scripted-cloud.ts";

/** Gives an aggregate a host, which Nova refuses twice for this reason. */
async function addHost(reason) {
  const nova = await serve();
  const aggregate = { id: 1, name: "west", availability_zone: "west", hosts: [] };
  let attempts = 0;
  nova.script((response, request) => {
    const isRefused = request.method === "POST" && ++attempts <= 2;
    if (request.method === "POST" && !isRefused) aggregate.hosts.push(JSON.parse(request.body).add_host.host);
    const message = `Cannot add host to aggregate 1. Reason: ${reason}.`;
    const answer = isRefused ? reply(409, { conflictingRequest: { code: 409, message } }) : reply(200, { aggregate });
    answer(response, request);
  });
  const run = await driver({ provider: { endpoint_overrides: { compute: `${nova.url}/v2.1/` } } });
  const west = await run.import("compute_aggregate_v2", "1");
  const { errors } = await west.tryApply({ name: "west", zone: "west", hosts: ["node-1"] });
  return { errors, attempts, hosts: aggregate.hosts };
}

test("a host joins a zone once its former zone has let go of it", async () => {
  const outcome = await addHost("One or more hosts already in availability zone(s) ['east']");
  expect(outcome).toEqual({ errors: [], attempts: 3, hosts: ["node-1"] });
});

test("another refusal of a host is final", async () => {
  const outcome = await addHost("The host cannot be added to the aggregate as its instances would change zone");
  expect(outcome).toEqual({ errors: [expect.stringContaining("would change zone")], attempts: 1, hosts: [] });
});
