import { Readable } from "node:stream";
import { describe, expect, test, vi } from "vitest";
import { PASSWORD, reply, reset, scriptedCloud, serve, stall } from "../../../test/support/scripted-cloud.ts";
import { ApiError, CloudError, InterruptedError, OutcomeUnknownError } from "../errors.ts";

const GET = { service: "network", method: "GET", path: ["ports", "p"] } as const;
const POST = { service: "network", method: "POST", path: ["ports"], body: { port: {} } } as const;
const ok = reply(200, { port: 1 }, { "x-openstack-request-id": "req-1" });
const neutron = (status, type, message = "No.") =>
  reply(status, { NeutronError: { type, message, detail: "" } }, { "x-openstack-request-id": "req-9" });
const cutShort = (response) => response.writeHead(200, { "content-length": "99" }).write("{", () => reset(response));

async function scripted(...responders) {
  const cloud = await scriptedCloud();
  cloud.api.script(...responders);
  const connection = await cloud.open();
  return { ...cloud, connection, failure: (request) => connection.request(request).catch((error) => error) };
}

describe("a request", () => {
  test("keeps users' text as text and is logged without secrets", async () => {
    const { connection, api, log } = await scripted(ok);
    const query = { name: "a&b=c é", id: ["1", "2"], up: false, limit: 0, none: undefined };
    const answer = await connection.request({ ...GET, path: ["ports", "a/../b?#%"], query });
    expect(answer).toMatchObject({ status: 200, body: { port: 1 }, requestId: "req-1" });
    expect(api.seen[0].url).toBe("/v2.0/ports/a%2F..%2Fb%3F%23%25?name=a%26b%3Dc%20%C3%A9&id=1&id=2&up=false&limit=0");
    expect(api.seen[0].headers).toMatchObject({ "x-auth-token": "token-1", "cache-control": "no-cache" });
    expect(log[1]).toMatch(/^debug GET http:\S+ 200 \d+ ms req-1$/);
    expect(log.join()).not.toMatch(/token-1|horse/);
  });

  test.each(["", ".", ".."])("refuses the path segment %j", async (id) => {
    const { failure, api } = await scripted(ok);
    expect(await failure({ ...GET, method: "DELETE", path: ["ports", id] })).toBeInstanceOf(CloudError);
    expect(api.seen).toEqual([]);
  });

  test.each([
    ["compute", "openstack-api-version", "compute 2.5"],
    ["volume", "openstack-api-version", "volume 2.5"],
    ["share", "x-openstack-manila-api-version", "2.5"],
  ])("names the microversion as %s expects", async (service, header, value) => {
    const { connection, api } = await scripted(ok);
    await connection.request({ ...GET, service, microversion: "2.5" });
    expect(api.seen[0].headers[header]).toBe(value);
  });

  test("reads a version list at the root", async () => {
    const { connection, api } = await scripted(reply(300, { versions: [] }));
    expect((await connection.request({ ...GET, path: [], unversioned: true })).body).toEqual({ versions: [] });
    expect(api.seen[0].url).toBe("/");
  });

  test("follows a redirect on its own origin only", async () => {
    const other = await serve();
    const { failure, api } = await scripted(
      reply(307, "", { location: "/b" }),
      reply(307, "", { location: other.url }),
    );
    expect((await failure(POST)).message).toContain(`a redirect to ${other.url}/ was not followed`);
    expect(api.seen[1]).toMatchObject({ url: "/b", body: '{"port":{}}' });
    expect(other.seen).toEqual([]);
  });

  test("refuses an oversized reply without reading it", async () => {
    const { failure, api } = await scripted((response) =>
      response.writeHead(200, { "content-length": 2 ** 30 }).write("{"),
    );
    expect((await failure(GET)).message).toContain("limit of 128 MiB");
    expect(api.seen).toHaveLength(1);
  });
});

describe("passing failures", () => {
  const body = { NeutronError: { type: "ServiceUnavailable", message: "Busy." } };
  const overloaded = reply(503, body, { "x-openstack-request-id": "req-1" });
  const safe = { 429: reply(429), "the service's 503": overloaded, "a proxy's 404": reply(404, "<h1>Not Found</h1>") };
  const unknown = {
    500: reply(500),
    502: reply(502),
    "a proxy's 408": reply(408),
    "a proxy's 503": reply(503),
    504: reply(504),
    reset,
    stall,
    cutShort,
    html: reply(200, "<p>"),
  };

  test.each(Object.entries({ ...safe, ...unknown }))("a read survives %s", async (name, fault) => {
    const cloud = await scriptedCloud();
    cloud.api.script(fault, fault, ok);
    const connection = await cloud.open({ max_retries: 0 }, { stallMs: name === "stall" ? 500 : undefined });
    expect((await connection.request(GET)).body).toEqual({ port: 1 });
  });

  test.each(Object.entries(safe))("a create is resent after %s", async (_, fault) => {
    const { connection } = await scripted(fault, ok);
    expect((await connection.request(POST)).status).toBe(200);
  });

  test.each(Object.entries(unknown))("a create is never resent after %s", async (name, fault) => {
    const cloud = await scriptedCloud();
    cloud.api.script(fault, ok);
    const connection = await cloud.open({}, { stallMs: name === "stall" ? 500 : undefined });
    await expect(connection.request(POST)).rejects.toBeInstanceOf(OutcomeUnknownError);
    expect(cloud.api.seen).toHaveLength(1);
  });

  test("a refusal says whether an earlier attempt may have worked", async () => {
    const { failure } = await scripted(overloaded, neutron(409, "InUse"), reset, neutron(409, "InUse"));
    expect(await failure({ ...POST, repeatable: true })).toMatchObject({ status: 409, resent: false });
    expect(await failure({ ...POST, repeatable: true })).toMatchObject({ status: 409, resent: true });
  });

  test.each([
    [undefined, 10],
    [2, 10],
    [12, 13],
  ])("with max_retries = %s a steady 500 gets %i tries", async (max_retries, tries) => {
    const cloud = await scriptedCloud();
    cloud.api.script(neutron(500, "HTTPInternalServerError"));
    await expect((await cloud.open({ max_retries })).request(GET)).rejects.toThrow(`${tries} tries`);
    expect(cloud.api.seen).toHaveLength(tries);
  });

  test("a Retry-After beyond the deadline is reported at once", async () => {
    const { failure, api } = await scripted(reply(429, "", { "retry-after": "3600" }));
    expect((await failure(GET)).message).toContain("Retry-After: 3600");
    expect(api.seen).toHaveLength(1);
  });

  test("an unreachable service is waited for once, and a create to it is known not to have happened", async () => {
    const { failure, api } = await scripted(ok);
    api.server.close();
    const error = await failure(POST);
    expect(error).not.toBeInstanceOf(OutcomeUnknownError);
    expect(error.message).toMatch(/cannot connect.*ECONNREFUSED.*6 tries/);
    expect((await failure(POST)).message).not.toContain("tries");
  });
});

describe("errors", () => {
  const id = { "x-openstack-request-id": "req-9" };
  test.each([
    ["network", neutron(404, "PortNotFound"), true],
    ["network", neutron(404, "HTTPNotFound"), false],
    ["network", reply(404, "<html>nginx</html>", id), false],
    ["network", reply(404, { error: { code: 404, message: "no route" } }), false],
    ["compute", reply(404, { itemNotFound: { code: 404, message: "Gone." } }), true],
    ["compute", reply(404, { code: "404 Not Found", title: "Not Found", message: "No such path." }, id), false],
    ["image", reply(404, { code: "404 Not Found", title: "Not Found", message: "No image.<br />" }), true],
    ["image", reply(404, { message: "no Route matched" }), false],
    ["load-balancer", reply(404, { code: 404, title: "Bad Request", description: "Pool p1 not found." }, id), true],
    ["load-balancer", reply(404, { code: 404, title: "Not Found", description: "" }, id), false],
    ["load-balancer", reply(404, { code: 404, title: "Not Found", description: "Route not found." }, id), false],
    ["dns", reply(404, { code: 404, type: "zone_not_found" }), true],
    ["object-store", reply(404, "<html>Not Found</html>", { "x-trans-id": "tx1" }), true],
    ["object-store", reply(404, "<html>nginx</html>"), false],
  ])("only the service's own 404 means gone: %s, case %#", async (service, responder, notFound) => {
    const { failure } = await scripted(responder);
    expect((await failure({ ...GET, service })).notFound).toBe(notFound);
  });

  test("a final refusal comes at once, with the service's message and the request id", async () => {
    const { failure, api } = await scripted(neutron(409, "OverQuota", "Quota exceeded."));
    const error = await failure(POST);
    expect(error).toBeInstanceOf(ApiError);
    expect(error).toMatchObject({
      type: "OverQuota",
      detail: "Quota exceeded.",
      requestId: "req-9",
      fromService: true,
    });
    expect(error.message).toBe(
      `POST ${api.url}/v2.0/ports: 409 Conflict (OverQuota): Quota exceeded (request id req-9).`,
    );
    expect(api.seen).toHaveLength(1);
  });

  test("secrets that a service echoes are removed", async () => {
    const { failure } = await scripted((response, request) =>
      neutron(400, "Bad", `${request.body} ${request.headers["x-auth-token"]} ${PASSWORD}`)(response, request),
    );
    const server = { name: "web", user_data: `line "1"\n${"hunter2".repeat(999)}`, adminPass: "s3cr3t" };
    const error = await failure({ ...POST, body: { server } });
    expect(error.detail).toBe('{"server":{"name":"web","user_data":"***","adminPass":"***"}} *** ***');
  });
});

describe("an abort", () => {
  test.each([
    ["a read", stall],
    ["a pause", reply(503, "", { "retry-after": "200" })],
  ])("ends %s", async (_, responder) => {
    const { failure, api } = await scripted(responder);
    const controller = new AbortController();
    const result = failure({ ...GET, signal: controller.signal });
    await vi.waitUntil(() => api.seen.length, 60_000);
    controller.abort();
    expect(await result).toBeInstanceOf(InterruptedError);
    expect(api.seen).toHaveLength(1);
  });

  test("lets a write in flight finish, and starts no other", async () => {
    const controller = new AbortController();
    const { failure, api } = await scripted((response, request) => {
      controller.abort();
      ok(response, request);
    });
    expect(await failure({ ...POST, signal: controller.signal })).toMatchObject({ status: 200 });
    expect(await failure({ ...POST, signal: controller.signal })).toBeInstanceOf(InterruptedError);
    expect(api.seen).toHaveLength(1);
  });
});

describe("an upload", () => {
  const PUT = { service: "image", method: "PUT", path: ["file"] } as const;

  test("is reopened for each attempt", async () => {
    const { connection, api } = await scripted(reset, reply(204));
    await connection.request({ ...PUT, upload: { open: () => Readable.from(["ab", "cd"]), length: 4 } });
    expect(api.seen.map(({ body }) => body)).toEqual(["abcd", "abcd"]);
  });

  test("fails once if its source fails, and never looks complete", async () => {
    const { failure, api } = await scripted(reply(204));
    const open = vi.fn(
      () =>
        new Readable({
          read() {
            this.destroy(new Error("disk gone"));
          },
        }),
    );
    expect((await failure({ ...PUT, upload: { open } })).message).toBe("Cannot read the data to upload: disk gone");
    expect(open).toHaveBeenCalledOnce();
    expect(api.seen).toEqual([]);
  });
});
