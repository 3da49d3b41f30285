// Late requests, tokens and generated secrets: what a create leaves behind, and how it is removed.
import { createPrivateKey, createPublicKey } from "node:crypto";
import { describe, expect, test } from "vitest";
import { bare, cinder, networkId, nova, rootVolume, SERVER, small } from "../services/compute/servers.ts";
import { traffic } from "../services/load-balancer/listeners.ts";
import {
  cloud,
  FLOATING_IP,
  GROUP,
  NETWORK,
  neutron,
  PORT,
  refusal,
  routedLan,
  SUBNET,
  show,
} from "../services/network/networking.ts";
import { uniqueName } from "../support/cloud.ts";
import { driver } from "../support/driver.ts";
import { aToken, TOKEN } from "../support/proof.ts";
import { isCreate } from "./lost-creates.ts";
import { isList, KEYPAIR, landLate, methods, once, SERVER_GROUP, start, VOLUME } from "./proof-support.ts";

describe("a request that lands late", () => {
  test("is found by a later look", async () => {
    const { d, it, config, added } = await start(NETWORK);
    let looks = 0;
    const late = landLate(d, neutron, "networks", (request) => isList(request) && ++looks === 2);
    expect([(await it.apply(config)).id, await added()]).toEqual([late.id, 1]);
  });

  test.for([
    [SUBNET, "network", "subnets"],
    [NETWORK, "network", "networks"],
    [PORT, "network", "ports", true],
    [VOLUME, "volume", "volumes"],
    [SERVER, "compute", "servers"],
    ["lb_pool_v2", "load-balancer", "lbaas/pools"],
  ] as const)("just before the repeat leaves one %s", async ([type, service, path, inOneRun]) => {
    const { d, it, config, added, listed } = await start(type, { inOneRun });
    const late = landLate(d, cloud.http(service), path, isCreate);
    expect(await it.tryApply(config)).toEqual({ errors: [], warnings: [] });
    expect([late.id !== "", await added()]).toEqual([true, 1]);
    expect(JSON.stringify(await listed())).not.toMatch(TOKEN);
    await it.settles(config);
  });

  test("leaves no disk of the server that it made", async () => {
    const d = await driver();
    const count = async () => (await cinder.get("volumes")).volumes.length;
    const before = await count();
    landLate(d, nova, "servers", isCreate);
    await d.create(SERVER, { ...bare, block_device: [rootVolume] });
    await expect.poll(count).toBe(before + 1);
  });

  describe("for a server's second NIC", () => {
    const two = { ...small, network: [{ uuid: networkId }, { uuid: networkId }] };
    const nicsOf = async ({ id }) => (await nova.get(`servers/${id}/os-interface`)).interfaceAttachments;
    const begin = async () => {
      const d = await driver();
      return { d, it: (await (await driver()).create(SERVER, small)).in(d) };
    };

    test("leaves two NICs", async () => {
      const { d, it } = await begin();
      landLate(d, nova, `servers/${it.id}/os-interface`, isCreate);
      await it.updates(two);
      expect(await nicsOf(it)).toHaveLength(2);
    });

    test("is told of where Nova takes no tag", async () => {
      const { d, it } = await begin();
      const tooNew = { status: 406, body: { computeFault: { code: 406, message: "Version 2.70 is not supported" } } };
      d.inject({ when: ({ headers }) => headers["openstack-api-version"] === "compute 2.70", respond: tooNew });
      const late = landLate(d, nova, `servers/${it.id}/os-interface`, isCreate);
      expect(await it.tryApply(two)).toEqual({ errors: [], warnings: [expect.stringContaining(late.id)] });
    });
  });

  test("is named in a warning, and not deleted, where there is no proof", async () => {
    const { d, it, config, added } = await start(SERVER_GROUP);
    const late = landLate(d, nova, "os-server-groups", isCreate);
    const { errors, warnings } = await it.tryApply(config);
    expect([errors, warnings, await added()]).toEqual([[], [expect.stringContaining(late.id)], 2]);
  });

  test("is warned of, with its token, while it has not landed", async () => {
    const { d, it, config } = await start(NETWORK);
    d.inject({ ...once, reset: true });
    const { warnings } = await it.tryApply(config);
    expect(warnings).toEqual([expect.stringContaining(TOKEN.exec(d.writes()[0].body.network.description)?.[0] ?? "?")]);
  });
});

describe("the token", () => {
  test.for(["", "a note", "é".repeat(255)])("is gone, and the description is whole: %#", async (description) => {
    const d = await driver();
    const { id, state } = await d.create(NETWORK, { description });
    expect([...d.writes()[0].body.network.description].length).toBeLessThanOrEqual(255);
    expect([(await show("networks", id)).description, state.description]).toEqual([description, description]);
  });

  test("does not hide that a description is too long", async () => {
    const { it, added } = await start(NETWORK);
    const { errors } = await it.tryApply({ description: "x".repeat(256) });
    expect([errors.length, await added()]).toEqual([1, 0]);
    expect(errors[0]).not.toMatch(TOKEN);
  });

  test("is left out for a service that refuses its field", async () => {
    const { d, it, config } = await start(NETWORK);
    const respond = refusal(400, "HTTPBadRequest", "Unrecognized attribute(s) 'description'");
    d.inject({ when: ({ body }) => body?.network?.description !== undefined, respond });
    await (await it.apply(config)).settles(config);
    expect(methods(d)).toEqual(["POST", "POST"]);
  });

  test("that cannot be removed is a warning, and the next apply removes it", async () => {
    const { d, it, config } = await start(NETWORK);
    const lift = d.inject({ method: "PUT", respond: refusal(403, "PolicyNotAuthorized") });
    expect(await it.tryApply(config)).toEqual({ errors: [], warnings: [expect.stringMatching(TOKEN)] });
    expect([it.tainted, it.state.description, (await show("networks", it.id)).description]).toEqual([
      false,
      "",
      aToken,
    ]);
    lift();
    await it.updates(config);
    expect((await show("networks", it.id)).description).toBe("");
  });

  test("is removed also when the rest of the create fails", async () => {
    const d = await driver();
    const it = d.resource(GROUP);
    d.inject({ path: /tags$/, respond: refusal(403, "PolicyNotAuthorized") });
    await it.tryApply({ name: "g", tags: ["a"] });
    expect([it.tainted, (await show("security-groups", it.id)).description]).toEqual([true, ""]);
  });

  test("leaves a floating IP on the address that it was bound to", async () => {
    const first = await driver();
    const { network_id, subnet_id } = await routedLan(first);
    const fixed_ip = ["10.0.0.8", "10.0.0.9"].map((ip_address) => ({ subnet_id, ip_address }));
    const config = {
      pool: "public",
      port_id: (await first.create(PORT, { network_id, fixed_ip })).id,
      fixed_ip: "10.0.0.9",
    };
    const { id } = await (await driver()).create(FLOATING_IP, config);
    expect(await show("floatingips", id)).toMatchObject({ description: "", fixed_ip_address: "10.0.0.9" });
  });

  test.for([false, true])("of members is added and removed in one write each (reply lost: %s)", async (lost) => {
    const { pool_id } = (await traffic()).configs.lb_monitor_v2;
    const d = await driver();
    if (lost) d.inject({ method: "PUT", times: 1, loseReply: "reset" });
    const configs = [1, 2, 3].map((n) => ({ pool_id, address: `10.62.0.${n}`, protocol_port: 80, weight: n }));
    const all = await Promise.all(configs.map((config) => d.create("lb_member_v2", config)));
    for (const [index, member] of all.entries()) await member.settles(configs[index]);
    expect(lost ? methods(d).filter((method) => method !== "PUT") : methods(d)).toEqual(lost ? [] : ["PUT", "PUT"]);
  });
});

describe("a generated secret", () => {
  test("of a key pair is in Nova's form, and outlives a lost reply", async () => {
    const d = await driver();
    d.inject({ ...once, loseReply: "reset" });
    const { id, state } = await d.create(KEYPAIR, { name: uniqueName() });
    expect(methods(d)).toEqual(["POST"]);
    expect(state.private_key).toMatch(/^-----BEGIN RSA PRIVATE KEY-----\n/);
    expect(createPrivateKey(state.private_key).asymmetricKeyDetails?.modulusLength).toBe(2048);
    expect(JSON.stringify(d.writes())).not.toContain("PRIVATE KEY");
    const modulus = Buffer.from(createPublicKey(state.private_key).export({ format: "jwk" }).n, "base64url");
    const [type, blob] = (await nova.get(`os-keypairs/${id}`)).keypair.public_key.split(" ");
    const head = Buffer.from("000000077373682d727361000000030100010000010100", "hex");
    expect([type, Buffer.from(blob, "base64")]).toEqual(["ssh-rsa", Buffer.concat([head, modulus])]);
  });

  test("of an application credential logs in after a lost reply", async () => {
    const d = await driver();
    d.inject({ ...once, loseReply: "reset" });
    const { id, state } = await d.create("identity_application_credential_v3", { name: uniqueName() });
    expect([methods(d), state.secret]).toEqual([["POST"], expect.stringMatching(/^[\w-]{86}$/)]);
    const provider = { application_credential_id: id, application_credential_secret: state.secret };
    await (await driver({ provider })).create(NETWORK, {});
  });
});
