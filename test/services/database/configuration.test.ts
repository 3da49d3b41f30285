import { expect, test } from "vitest";
import { Account } from "../../../src/cloud/account.ts";
import { resources } from "../../../src/services/index.ts";
import { reply, scriptedCloud } from "../../support/scripted-cloud.ts";

async function update(...configuration) {
  const trove = await scriptedCloud();
  trove.catalog.push(["database", trove.api.url]);
  trove.api.script(reply(202, {}));
  const cloud = new Account(await trove.open()).begin(undefined, 60_000);
  const want = { name: "tuned", description: "edited", configuration };
  const run = async () => resources.get("openstack_db_configuration_v1").update({ cloud, id: "c", want });
  return { error: await run().then(() => undefined, String), seen: trove.api.seen };
}

test("the mask that an import read is never sent as a setting's value", async () => {
  expect(await update({ name: "requirepass", value: "***" })).toEqual({
    error: expect.stringMatching(/requirepass holds Trove's mask/),
    seen: [],
  });
});

test("a number too large for JavaScript is not rounded", async () => {
  const { seen } = await update({ name: "max_join_size", value: "9223372036854775807" });
  expect(JSON.stringify(seen.map(({ body }) => body))).toContain("9223372036854775807");
});
