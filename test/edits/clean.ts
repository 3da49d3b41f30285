// Removes from a real cloud what a batch made, by plain HTTP.
import { setTimeout as sleep } from "node:timers/promises";
import { sideBySide } from "../../scripts/rig/side-by-side.ts";
import { groupBy } from "../../src/group-by.ts";
import type { Json } from "../support/http.ts";
import { objectType } from "../support/objects/index.ts";
import type { Cloud } from "./clouds.ts";
import { HELPER, typeOf } from "./configuration.ts";
import type { Stored } from "./engine.ts";

const LIMIT_MS = 60_000;

/** Gives the refusal, if the object is still there and some call can delete it. */
function remove(cloud: Cloud, type: string, attributes: Json): Promise<string | undefined> {
  const table = objectType(`openstack_${type}`);
  const http = cloud.http(table.service);
  const removal = table.remove(http, attributes).then(
    () => undefined,
    async ({ message }) => {
      const isThere = await table.fetch(http, attributes).catch(() => undefined);
      return isThere && !message.includes("answered 405") ? message : undefined;
    },
  );
  return Promise.race([removal, sleep(LIMIT_MS, `${type} ${attributes.id} takes too long`, { ref: false })]);
}

/** `names` finds the objects of `types` that no state held: upstream forgets one whose create fails halfway. */
export async function clean(cloud: Cloud, made: Stored[], types: string[], names: string[]): Promise<void> {
  const refused: [string, Json][] = [];
  const objects = made.filter(({ address }) => typeOf(address) !== HELPER);
  await sideBySide(4, [...groupBy(objects, ({ index }) => String(index)).values()], async (ofCase) => {
    for (const { address, attributes } of ofCase.sort((one, other) => other.depth - one.depth)) {
      if (await remove(cloud, typeOf(address), attributes)) refused.push([typeOf(address), attributes]);
    }
  });
  for (const type of types.filter((each) => each !== HELPER)) {
    const { service, list } = objectType(`openstack_${type}`);
    const rows = (await list?.(cloud.http(service)).catch(() => [])) ?? [];
    const strays = rows.filter((row) => row.id && names.some((name) => String(row.name).includes(name)));
    for (const row of strays) await remove(cloud, type, row);
  }
  for (const [type, attributes] of refused) {
    const refusal = await remove(cloud, type, attributes);
    if (refusal) console.warn(`Not removed: ${refusal}`);
  }
}
