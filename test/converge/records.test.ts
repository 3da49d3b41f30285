import { expect, onTestFinished, test } from "vitest";
import { Account } from "../../src/cloud/account.ts";
import { Connection } from "../../src/cloud/connection.ts";
import { Records } from "../../src/converge/records.ts";
import { freshCloud } from "./support.ts";

test("a record that is named twice for removal takes no other along", async () => {
  const { sandbox } = await freshCloud();
  const connection = await Connection.open({}, { env: sandbox.env() });
  onTestFinished(() => connection.close());
  const begin = () => new Account(connection).begin(undefined, 60_000);
  const records = await Records.load(begin(), begin);
  await records.add("shop", ["one", "two"]);
  await records.remove("shop", ["one", "one"]);
  expect((await Records.load(begin(), begin)).of("shop")).toEqual(["two"]);
});
