import type { Cloud } from "../cloud/cloud.ts";
import type { Collection } from "../cloud/rest/collection.ts";
import { isBlank } from "../schema/values.ts";
import { droppedKeys } from "./metadata.ts";

type Specs = Record<string, string>;

/** Changes the extra specs of a flavor or a type. `below` is their path in its collection. */
export async function writeExtraSpecs(
  cloud: Cloud,
  collection: Collection,
  below: readonly string[],
  prior: Specs,
  extra_specs: Specs,
): Promise<void> {
  const specs = { ...collection, path: [...collection.path, ...below] };
  // Setting comes first: what is made meanwhile, or after a refusal, still gets every spec that stays.
  if (!isBlank(extra_specs)) await cloud.call(specs, [], { method: "POST", body: { extra_specs }, repeatable: true });
  for (const key of droppedKeys(prior, extra_specs)) await cloud.delete(specs, key);
}
