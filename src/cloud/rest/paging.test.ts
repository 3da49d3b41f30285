import * as v from "valibot";
import { expect, test } from "vitest";
import type { Collection } from "./collection.ts";
import { listAll } from "./paging.ts";

const things: Collection = {
  name: "thing",
  service: "key-manager",
  path: ["things"],
  listEnvelope: "things",
  pagedByOffset: true,
  shape: v.looseObject({ id: v.string() }),
};
const page = (...ids) => ({ things: ids.map((id) => ({ id })) });

test("a row that a new one pushes onto the next page does not end the list in an error", async () => {
  const pages = [page("a", "b"), page("b"), page("b", "c"), page()];
  const rows = await listAll(things, async () => pages.shift(), Infinity);
  expect(rows.map(({ id }) => id)).toEqual(["a", "b", "c"]);
});

test("a service that ignores the offset is given up", async () => {
  await expect(listAll(things, async () => page("a"), Infinity)).rejects.toThrow("do not end");
});
