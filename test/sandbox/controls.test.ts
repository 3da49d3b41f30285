// What only the sandbox offers: its options, faults, request log and patches.
import { expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { type Fault, type LoggedRequest, type SandboxOptions, startSandbox } from "../../src/sandbox/index.ts";
import { Http, logIn } from "../support/http.ts";

async function start(options?: SandboxOptions) {
  const sandbox = await startSandbox(options);
  onTestFinished(() => sandbox.close());
  const client = async (env) => {
    const session = await logIn({ ...sandbox.env(), ...env });
    return new Http(async () => session, "network");
  };
  const http = await client({});
  const create = () => http.request("POST", "networks", { network: { name: "n" } });
  const count = async () => (await http.get("networks?name=n")).networks.length;
  return { sandbox, client, http, create, count };
}

test("a fault skips, strikes so many times, and can be removed", async () => {
  const { sandbox, create, count } = await start();
  const respond = { status: 429, body: "slow down", headers: { "retry-after": "1" } };
  sandbox.inject({ method: "POST", path: /networks$/g, skip: 1, times: 2, respond });
  expect([await create(), await create(), await create(), await create()]).toMatchObject([
    { status: 201 },
    respond,
    respond,
    { status: 201 },
  ]);
  const onWrites: Fault = { when: ({ body }: LoggedRequest) => body !== undefined, respond };
  const remove = sandbox.inject(onWrites);
  expect((await create()).status).toBe(429);
  remove();
  await create();
  expect(await count()).toBe(3);
});

test("a reset drops the request, and a lost reply does not", async () => {
  const { sandbox, create, count } = await start();
  for (const [fault, made] of [
    [{ reset: true }, 0],
    [{ loseReply: "reset" }, 1],
  ] as const) {
    sandbox.inject({ times: 1, ...fault });
    await expect(create()).rejects.toMatchObject({ code: "ECONNRESET" });
    expect(await count()).toBe(made);
  }
  sandbox.inject({ times: 1, loseReply: 504 });
  expect(await create()).toMatchObject({ status: 504, body: "" });
  expect(await count()).toBe(2);
  const posts = sandbox.requests.filter(({ service, method }) => service === "network" && method === "POST");
  expect(posts).toMatchObject(
    [0, 0, 504].map((status) => ({ status, path: "/v2.0/networks", body: { network: { name: "n" } } })),
  );
});

test("a stalled request goes on when its fault is removed", async () => {
  const { sandbox, create, count } = await start();
  const remove = sandbox.inject({ method: "POST", stall: true });
  const pending = create();
  await expect.poll(() => sandbox.requests.at(-1)?.path).toBe("/v2.0/networks");
  expect(await count()).toBe(0);
  remove();
  expect((await pending).status).toBe(201);
});

test("callbacks surround a request, and can patch the object or rewrite the reply", async () => {
  const { sandbox, http, create, count } = await start();
  const counts: number[] = [];
  sandbox.inject({
    method: "POST",
    before: async () => counts.push(await count()),
    after: (_, reply) => sandbox.patch("networks", reply.network.id, { status: "ERROR" }),
    rewrite: ({ network }) => ({ network: { ...network, status: "BUILD" } }),
  });
  const { network } = (await create()).body;
  expect([counts, network.status]).toEqual([[0], "BUILD"]);
  expect((await http.get(`networks/${network.id}`)).network.status).toBe("ERROR");
  expect(() => sandbox.patch("ports", network.id, {})).toThrow(/has no/);
});

test("a patch after a request comes before its background work, however short that is", async () => {
  const { sandbox } = await start({ transitionMs: 0 });
  const manila = new Http(() => logIn(sandbox.env()), "share");
  const { share } = await manila.post("shares", { share: { size: 1, share_proto: "NFS", share_type: "serverless" } });
  sandbox.inject({ method: "DELETE", after: () => sandbox.patch("shares", share.id, { status: "error_deleting" }) });
  await manila.delete(`shares/${share.id}`);
  expect((await manila.get(`shares/${share.id}`)).share.status).toBe("error_deleting");
});

test("regions keep their objects apart, and pages are capped", async () => {
  const { sandbox, client, http, create } = await start({ regions: ["North", "South"], pageSize: 2 });
  for (const _ of [1, 2, 3]) await create();
  expect((await (await client({ OS_REGION_NAME: "South" })).get("networks")).networks).toMatchObject([
    { name: "public" },
  ]);
  const first = await http.get("networks?name=n&limit=50");
  const second = await http.get(`networks${new URL(first.networks_links[0].href).search}`);
  expect(new Set([...first.networks, ...second.networks].map(({ id }) => id)).size).toBe(3);
  expect(first.networks).toHaveLength(2);
  expect(parse(sandbox.cloudsYaml()).clouds["sandbox-admin"]).toMatchObject({
    region_name: "North",
    auth: { username: "admin" },
  });
  await expect(startSandbox({ regions: [] })).rejects.toThrow(/regions/);
});

test("what is not modelled says so", async () => {
  const { http } = await start();
  const { status, body } = await http.request("GET", "agents");
  expect([status, body.NeutronError.message]).toEqual([
    501,
    expect.stringMatching(/GET \/v2.0\/agents.* not modelled/),
  ]);
});

test("a subnet fills without a collision, and a freed address comes back", async () => {
  const { http, create } = await start();
  const network_id = (await create()).body.network.id;
  await http.post("subnets", { subnet: { network_id, ip_version: 4, cidr: "10.0.0.0/21" } });
  const { ports } = await http.post("ports", { ports: Array(2045).fill({ network_id }) });
  expect(new Set(ports.map((port) => port.fixed_ips[0].ip_address)).size).toBe(2045);
  expect((await http.request("POST", "ports", { port: { network_id } })).status).toBe(409);
  await http.delete(`ports/${ports[7].id}`);
  expect((await http.post("ports", { port: { network_id } })).port.fixed_ips).toEqual(ports[7].fixed_ips);
});

test("a zone that is transferred while it is pending becomes active, with its record sets", async () => {
  const { sandbox } = await start({ transitionMs: 500 });
  const session = await logIn(sandbox.env());
  const dns = new Http(async () => session, "dns");
  const { id } = await dns.post("zones", { name: "example.org.", email: "a@example.org" });
  const { id: zone_transfer_request_id, key } = await dns.post(`zones/${id}/tasks/transfer_requests`, {});
  await dns.post("zones/tasks/transfer_accepts", { zone_transfer_request_id, key });
  const rows = async () => [await dns.get(`zones/${id}`), ...(await dns.get(`zones/${id}/recordsets`)).recordsets];
  await expect.poll(async () => (await rows()).map(({ status }) => status)).toEqual(["ACTIVE", "ACTIVE", "ACTIVE"]);
});

test("a share server that gets only one of its two addresses leaves no port", async () => {
  const { sandbox, http, create } = await start({ transitionMs: 0 });
  const session = logIn(sandbox.env());
  const manila = new Http(() => session, "share");
  const network_id = (await create()).body.network.id;
  const { subnet } = await http.post("subnets", { subnet: { network_id, ip_version: 4, cidr: "10.0.0.0/30" } });
  const share_network = { neutron_net_id: network_id, neutron_subnet_id: subnet.id };
  const share_network_id = (await manila.post("share-networks", { share_network })).share_network.id;
  const { id } = (await manila.post("shares", { share: { share_proto: "NFS", size: 1, share_network_id } })).share;
  expect((await manila.get(`shares/${id}`)).share.status).toBe("error");
  expect((await http.get(`ports?network_id=${network_id}`)).ports).toEqual([]);
});

test("a resize that is being confirmed is neither confirmed again nor reverted", async () => {
  const { sandbox } = await start({ transitionMs: 600_000 });
  const session = logIn(sandbox.env());
  const [nova, glance] = [new Http(() => session, "compute"), new Http(() => session, "image")];
  const request = { name: "s", flavorRef: "1", imageRef: (await glance.get("images")).images[0].id, networks: "none" };
  const { server } = await nova.post("servers", { server: request }, { "openstack-api-version": "compute 2.37" });
  const act = async (action) => (await nova.request("POST", `servers/${server.id}/action`, action)).status;
  sandbox.snapshot();
  await act({ resize: { flavorRef: "2" } });
  sandbox.snapshot();
  const [confirm, revert] = [{ confirmResize: null }, { revertResize: null }];
  expect([await act(confirm), await act(confirm), await act(revert)]).toEqual([204, 400, 400]);
  sandbox.snapshot();
  expect((await nova.get(`servers/${server.id}`)).server).toMatchObject({ status: "ACTIVE", flavor: { id: "2" } });
});
