import { onTestFinished } from "vitest";
import { testCloud } from "../support/cloud.ts";
import { driver } from "../support/driver.ts";

/** A driver on the real cloud. What `create` makes is destroyed with the test, last first, also if its create fails. */
export async function realCloud(context, need, provider = {}) {
  const cloud = await testCloud();
  const lacking = await cloud.lacks([need]);
  if (lacking) context.skip(`needs ${lacking}`);
  const d = await driver({ user: need === "admin" ? need : undefined, provider });
  function create(type, config) {
    const made = d.resource(type);
    onTestFinished(() => made.destroy());
    return made.apply(config);
  }
  return { d, cloud, create };
}
