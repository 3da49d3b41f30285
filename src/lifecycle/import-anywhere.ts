// An import is told no arguments, so it cannot know the resource's region. This finds it.
import type { Account } from "../cloud/account.ts";
import { CloudError, unlessFailed } from "../cloud/errors.ts";
import type { ResourceDefinition } from "../schema/definition.ts";
import { failure } from "./diagnostic.ts";
import { importObject } from "./read.ts";
import type { Outcome } from "./run.ts";

/** Such an id is that of one object in the whole cloud, unlike a name. */
const RANDOM_ID = /[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}/i;

/** `text` may end in `@<region>`. Without that, an id that the provider's region lacks is sought in the others. */
export async function importFromAnyRegion(
  definition: ResourceDefinition,
  account: Account,
  text: string,
): Promise<Outcome> {
  const { connection } = account;
  const regions = (await unlessFailed(connection.regions())) ?? [];
  const from = (region: string, id = text): Promise<Outcome> => importObject(definition, account, id, { region });
  const named = regions.find((region) => text.trim().endsWith(`@${region}`));
  if (named) return from(named, text.trim().slice(0, -named.length - 1));

  const usual = await importObject(definition, account, text);
  const others = regions.filter((region) => region !== connection.region);
  if (regions.length < 2 || (usual.state && RANDOM_ID.test(text))) return usual;
  const elsewhere = (await Promise.all(others.map((region) => from(region)))).filter(({ state }) => state);
  // Without a configured region, the usual one is among the others.
  const found = usual.state && connection.region ? [usual, ...elsewhere] : elsewhere;
  // Regions may share a service, and then each shows the one object with this id.
  if (found.length < 2 || RANDOM_ID.test(text)) return usual.state ? usual : (found[0] ?? usual);
  const ids = found.map(({ state }) => JSON.stringify(`${text}@${state?.region}`));
  const error = new CloudError(`Several regions have one of this name. Import ${ids.join(" or ")}.`);
  return {
    state: undefined,
    privateState: {},
    diagnostics: [failure(`Cannot import ${definition.type} ${JSON.stringify(text)}`, error)],
  };
}
