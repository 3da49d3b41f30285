// Trove lists an instance's databases and users only through a running guest of some datastores.
import { expect, test } from "vitest";
import { ProjectInventory } from "../../../src/adopt/inventory.ts";
import { Account } from "../../../src/cloud/account.ts";
import { listBlock } from "../../../src/lifecycle/list-block.ts";
import { runQuery } from "../../../src/lifecycle/query.ts";
import { collect } from "../../../src/schema/listing.ts";
import { databaseRules } from "../../../src/services/database/adopt.ts";
import { reply, scriptedCloud } from "../../support/scripted-cloud.ts";

const REFUSALS = {
  cache: "Operation not supported for datastore redis.",
  stopped: "Instance stopped is not ready, status: shutdown.",
};
const rules = databaseRules.filter(({ definition }) => "instance_id" in definition.fields);

async function account() {
  const trove = await scriptedCloud();
  trove.catalog.push(["database", `${trove.api.url}/v1.0/p1`]);
  trove.api.script((response, request) => {
    const [, id, children] = /instances\/(\w+)\/(\w+)/.exec(request.url) ?? [];
    const instances = ["cache", "stopped", "shop"].map((id) => ({ id }));
    const answer = REFUSALS[id]
      ? reply(422, { unprocessableEntity: { code: 422, message: REFUSALS[id] } })
      : reply(200, id ? { [children]: [{ name: "orders" }] } : { instances });
    answer(response, request);
  });
  return new Account(await trove.open());
}

test("an inventory has what the other instances hold, and names the one that cannot tell", async () => {
  const inventory = new ProjectInventory(await account(), "p1", "u1");
  await inventory.load(rules);
  expect(rules.map((rule) => inventory.listed(rule).map(({ id }) => id))).toEqual([["shop/orders"], ["shop/orders"]]);
  expect([...inventory.gaps].sort()).toEqual(
    ["databases", "users"].map(
      (what) => `The database instance stopped cannot list its ${what}, so they are left out: ${REFUSALS.stopped}`,
    ),
  );
});

test.each(rules)("a list of each $name that cannot report a gap fails on one", async ({ definition: { list } }) => {
  const cloud = (await account()).begin(undefined, 60_000);
  expect(await collect(list({ cloud, parent: "cache" }))).toEqual([]);
  await expect(collect(list({ cloud }))).rejects.toThrow("Instance stopped is not ready");
});

test.each(rules)("a query of each $name warns of the instance that cannot tell", async ({ definition }) => {
  const query = { config: {}, limit: 100, withState: false };
  expect(await collect(runQuery(listBlock(definition, undefined), await account(), query))).toMatchObject([
    {
      identity: { id: "shop/orders" },
      diagnostics: [{ severity: "warning", detail: expect.stringContaining(REFUSALS.stopped) }],
    },
  ]);
});
