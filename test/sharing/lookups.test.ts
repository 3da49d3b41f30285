// Data sources that ask together share a request, and each still gets its own object.
import { expect, test } from "vitest";
import { NETWORK } from "../services/network/networking.ts";
import { driver } from "../support/driver.ts";
import { createMany, emptyProject } from "./crowd.ts";

test.each([1000, 2])("they find their objects where a page holds %i rows", async (pageSize) => {
  const earlier = await emptyProject({ pageSize });
  const made = await createMany(earlier, 5, NETWORK, (n) => ({ name: `net-${n}` }));
  const d = await driver({ sandbox: earlier.sandbox });
  const found = await Promise.all(made.map(({ state }) => d.data(NETWORK, { name: state.name })));
  expect(found.map(({ id }) => id)).toEqual(made.map(({ id }) => id));
  // Neutron hides keys page by page, so a shared list never goes on to a second page.
  expect(d.requests().filter(({ query }) => query.has("marker"))).toEqual([]);
});
