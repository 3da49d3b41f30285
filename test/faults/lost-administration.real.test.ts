import { expect, onTestFinished, test } from "vitest";
import type { Fault } from "../../scripts/rig/faults.ts";
import { behindProxy, firstWrites, setUp } from "../support/real.ts";

const rules = JSON.stringify([{ local: [{ user: { name: "{0}" } }], remote: [{ type: "REMOTE_USER" }] }]);

test("after a lost reply an identity provider is found, and a mapping or a protocol is only named", async (context) => {
  const { cloud, name } = await setUp(context, ["admin"]);
  const { run, create } = await behindProxy(context, cloud.env("admin"), firstWrites());
  onTestFinished(() => cloud.http("identity", "admin").delete(`OS-FEDERATION/mappings/${name}`));
  const advice = (type, id) => `tofu import openstack_identity_${type}_v3.<name> ${id}`;
  await expect(run.create("identity_mapping_v3", { name, rules })).rejects.toThrow(advice("mapping", name));
  await create("identity_provider_v3", { name, domain_id: "default" });
  const protocol = { name: "openid", identity_provider_id: name, mapping_id: name };
  await expect(run.create("identity_protocol_v3", protocol)).rejects.toThrow(advice("protocol", `${name}/openid`));
});

test.for<Fault | undefined>([undefined, "reset"])(
  "a create never takes the federation object that has its name (fault: %s)",
  async (fault, context) => {
    const { cloud, create, name } = await setUp(context, ["admin"]);
    const configs = Object.entries({
      identity_mapping_v3: { name, rules },
      identity_provider_v3: { name, domain_id: "default" },
      identity_protocol_v3: { name, identity_provider_id: name, mapping_id: name },
    });
    const { run } = await behindProxy(context, cloud.env("admin"), fault ? firstWrites(fault) : () => undefined);
    const owners = [];
    for (const [type, config] of configs) owners.push(await create(type, config));
    await Promise.all(
      configs.map(async ([type, config], index) => {
        const rival = run.resource(type);
        await expect(rival.apply(config)).rejects.toThrow(/Duplicate|Nothing proves/);
        expect(rival.state).toBeUndefined();
        await owners[index].settles(config);
      }),
    );
  },
);

test("a type's encryption, a share type and its access are found after a lost reply", async (context) => {
  const { cloud, name, create: earlier } = await setUp(context, ["admin", "share"]);
  const { create, posts } = await behindProxy(context, cloud.env("admin"), firstWrites());
  const volume_type_id = (await earlier("blockstorage_volume_type_v3", { name })).id;
  await create("blockstorage_volume_type_encryption_v3", { volume_type_id, encryption_provider: "luks" });
  const extra_specs = { driver_handles_share_servers: "False" };
  const share_type_id = (await create("sharedfilesystem_sharetype_v2", { name, extra_specs })).id;
  await create("sharedfilesystem_sharetype_access_v2", { share_type_id, project_id: await cloud.projectId() });
  expect(["encryption", "types", "action"].map(posts)).toEqual([1, 1, 1]);
});
