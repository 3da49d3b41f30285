import { once } from "node:events";
import net, { connect, createServer } from "node:net";
import { text } from "node:stream/consumers";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { issueChain } from "../../../test/support/certificates.ts";
import { reply, scriptedCloud, serve } from "../../../test/support/scripted-cloud.ts";
import { createIdentity } from "../../provider/wire/certificate.ts";
import { proxyFor } from "./proxy.ts";

const GET = { service: "network", method: "GET", path: ["ports"] } as const;
const { cert, key } = createIdentity();

describe("TLS", () => {
  test("is verified by default, and the password is not sent", async () => {
    const cloud = await scriptedCloud({ cert, key });
    await expect((await cloud.open()).request(GET)).rejects.toThrow(/self.signed.*cacert_file or OS_CACERT\.$/m);
    expect(cloud.keystone.seen).toEqual([]);
  });

  test.each([{ cacert_file: cert }, { insecure: true }])("accepts a private CA when told to, case %#", async (args) => {
    const cloud = await scriptedCloud({ cert, key });
    expect((await (await cloud.open(args)).request(GET)).status).toBe(200);
  });

  test.each(["intermediate", "server"])("accepts the %s certificate as the only one to trust", async (trusted) => {
    const chain = issueChain();
    const cloud = await scriptedCloud({ cert: chain.server + chain.intermediate, key: chain.key });
    expect((await (await cloud.open({ cacert_file: chain[trusted] })).request(GET)).status).toBe(200);
    await expect((await cloud.open({ cacert_file: issueChain()[trusted] })).request(GET)).rejects.toThrow(
      "cacert_file",
    );
  });

  test("presents a client certificate", async () => {
    const client = createIdentity();
    const cloud = await scriptedCloud({ cert, key, ca: client.cert, requestCert: true });
    await expect((await cloud.open({ cacert_file: cert })).request(GET)).rejects.toThrow("Login to");
    const connection = await cloud.open({ cacert_file: cert, cert: client.cert, key: client.key });
    expect((await connection.request(GET)).status).toBe(200);
    await expect(cloud.open({ cert, key: client.key })).rejects.toThrow("does not match");
  });
});

test("each address of a distant host gets more than Node's 250 ms to connect", async () => {
  const connecting = vi.spyOn(net, "connect");
  onTestFinished(() => connecting.mockRestore());
  await (await (await scriptedCloud()).open()).request(GET);
  expect(connecting.mock.calls[0][0].autoSelectFamilyAttemptTimeout).toBeGreaterThanOrEqual(2000);
});

describe("proxies", () => {
  test("HTTPS goes through a tunnel", async () => {
    const cloud = await scriptedCloud({ cert, key });
    const proxy = await serve();
    const tunnels = [];
    proxy.server.on("connect", (request, socket) => {
      tunnels.push(request.headers["proxy-authorization"]);
      const target = connect(Number(request.url.split(":")[1]), "127.0.0.1");
      socket.write("HTTP/1.1 200 OK\r\n\r\n");
      socket
        .on("error", () => {})
        .pipe(target.on("error", () => {}))
        .pipe(socket);
    });
    const env = { HTTPS_PROXY: proxy.url.replace("//", "//u:p@") };
    await (await cloud.open({ cacert_file: cert }, { env })).request(GET);
    expect(tunnels).toEqual(["Basic dTpw", "Basic dTpw"]);
  });

  test("a refused tunnel names the proxy without its password", async () => {
    const cloud = await scriptedCloud({ cert, key });
    const proxy = await serve();
    proxy.server.on("connect", (_, socket) => socket.end("HTTP/1.1 407 No\r\n\r\n"));
    const connection = await cloud.open({}, { env: { https_proxy: proxy.url.replace("//", "//u:hunter2@") } });
    const { message } = await connection.identity().catch((error) => error);
    expect(message).toMatch(/407.*through the proxy 127/);
    expect(message + cloud.log).not.toContain("hunter2");
  });

  test("SOCKS is spoken to a socks5:// proxy", async () => {
    const cloud = await scriptedCloud({ cert, key });
    const ports = [];
    const proxy = createServer(async (socket) => {
      socket.on("error", () => {});
      await once(socket, "data");
      socket.write(Buffer.of(5, 0));
      const [request] = await once(socket, "data");
      ports.push(request.readUInt16BE(request.length - 2));
      socket.write(Buffer.of(5, 0, 0, 1, 127, 0, 0, 1, 0, 0));
      socket.pipe(connect(ports.at(-1), "127.0.0.1").on("error", () => {})).pipe(socket);
    }).listen(0, "127.0.0.1");
    onTestFinished(() => void proxy.close());
    await once(proxy, "listening");
    const env = { HTTPS_PROXY: `socks5://127.0.0.1:${proxy.address().port}` };
    expect((await (await cloud.open({ cacert_file: cert }, { env })).request(GET)).status).toBe(200);
    expect(ports).toEqual([cloud.keystone, cloud.api].map(({ url }) => Number(new URL(url).port)));
  });

  test("HTTP is forwarded", async () => {
    const cloud = await scriptedCloud();
    const proxy = await serve();
    const env = { HTTP_PROXY: proxy.url, NO_PROXY: new URL(cloud.keystone.url).host };
    await (await cloud.open({}, { env })).request(GET);
    expect(proxy.seen.map(({ url }) => url)).toEqual([`${cloud.api.url}/v2.0/ports`]);
  });

  test.each([
    ["https://a.example", "", true],
    ["http://a.example", "", false],
    ["https://a.example", "b.example, .EXAMPLE", false],
    ["https://bad-a.example", "a.example", true],
    ["https://a.example", "a.example:443", false],
    ["https://a.example:5000", "a.example:443", true],
    ["https://192.0.2.7:5000", "192.0.2.0/24", false],
    ["https://192.0.2.7", "198.51.100.0/24,10.0.0.0/99", true],
    ["https://[2001:db8::1]", "2001:db8::/32", false],
    ["https://a.example", "x,*", false],
    ["https://localhost:5000", "", false],
  ])("%s with NO_PROXY=%s is proxied: %s", (url, NO_PROXY, proxied) => {
    const proxy = proxyFor(new URL(url), { HTTPS_PROXY: "proxy.example:3128", NO_PROXY });
    expect(proxy?.href).toBe(proxied ? "http://proxy.example:3128/" : undefined);
  });
});

test("a download follows redirects, and its credentials stay with their origin and out of the log", async () => {
  const cloud = await scriptedCloud();
  const [site, mirror] = [await serve(), await serve({ cert, key })];
  site.script(reply(503), reply(302, "", { location: `${mirror.url}/disk` }));
  mirror.script(reply(200, "bytes"));
  const connection = await cloud.open({ cacert_file: cert, delayed_auth: false });
  const url = `${site.url.replace("//", "//u:hunter2@")}/disk?sig=hunter3`;
  const { body } = await connection.download(url, { headers: { "X-Key": "k" } });
  expect(await text(body)).toBe("bytes");
  expect(site.seen[0].headers).toMatchObject({ authorization: `Basic ${btoa("u:hunter2")}`, "x-key": "k" });
  expect(site.seen[0].headers).not.toHaveProperty("x-auth-token");
  expect(Object.keys(mirror.seen[0].headers).sort()).toEqual(["connection", "host", "user-agent"]);
  expect(cloud.log.join()).not.toContain("hunter");
  await expect(connection.download("file:///disk")).rejects.toThrow("Only https://");
});
