import type { Account } from "../cloud/account.ts";
import { CloudError } from "../cloud/errors.ts";
import type { DataSourceDefinition, EphemeralDefinition, ResourceDefinition } from "../schema/definition.ts";
import { isAbsent } from "../schema/identity.ts";
import { hiddenArguments, unconfirmedArguments } from "../schema/imported.ts";
import { isStated } from "../schema/meaning.ts";
import type { Op } from "../schema/operations.ts";
import type { PrivateEntry } from "../schema/private-state.ts";
import { isCloudChosen, type Spec } from "../schema/spec.ts";
import { mapValues, NOT_READ, type Values } from "../schema/values.ts";
import { failure } from "./diagnostic.ts";
import { checkLogin, rememberLogin } from "./login.ts";
import { mergeObserved } from "./merge-observed.ts";
import { present, toValue } from "./present.ts";
import { type Outcome, Run, type Stored } from "./run.ts";

type Observation = Record<string, unknown>;

export const NO_SUCH_OBJECT = "The cloud has no such object, in this project and region.";

/** What the cloud says of the object now; `undefined` if it is gone. */
export async function observe(
  definition: ResourceDefinition,
  op: Op,
  had: Values,
  importing = false,
): Promise<Observation | undefined> {
  const seen = await definition.read({
    ...op,
    id: String(had.id),
    known: present(definition.fields, had),
    importing,
  });
  return seen && { region: op.cloud.region ?? NOT_READ, ...seen };
}

export async function refresh(definition: ResourceDefinition, account: Account, stored: Stored): Promise<Outcome> {
  // A refresh begins another run, which may delete what the last run took over.
  account.takeovers.clear();
  const run = Run.sharedRead(account, definition.type, stored, `refresh ${stored.state.id}`);
  try {
    const seen = await observe(definition, run.op, stored.state);
    await checkLogin(definition, run.op, stored.state, seen !== undefined);
    return run.outcome(seen && mergeObserved(definition.fields, stored.state, seen));
  } catch (error) {
    const failed = run.outcome(stored.state, failure(`Cannot read ${definition.type} ${stored.state.id}`, error));
    return { ...failed, privateState: { ...stored.privateState } };
  }
}

function parseImportId({ identity, type }: ResourceDefinition, text: string): Values {
  if (isAbsent(identity)) throw new CloudError(`${type} cannot be imported. ${identity.none}`);
  const parsed = identity.parse ? identity.parse(text) : { id: text };
  if (!parsed?.id) throw new CloudError(`The import id must have the form ${identity.format}.`);
  return { ...mapValues(parsed.known ?? {}, toValue), id: parsed.id };
}

/**
 * The state of an existing object; `undefined` if there is none. What the cloud hides, or shows only in part, is noted
 * in private state.
 */
export async function importedState(
  definition: ResourceDefinition,
  op: Op,
  text: string,
  known: Values,
): Promise<Values | undefined> {
  const { fields } = definition;
  const had = { ...known, ...parseImportId(definition, text.trim()) };
  const note = (list: PrivateEntry<string[]>, holds: (name: string, spec: Spec) => boolean | undefined): void => {
    const found = Object.entries(fields).filter(([name, { spec }]) => holds(name, spec));
    list.set(op.privateState, found.length > 0 ? found.map(([name]) => name) : undefined);
  };
  note(unconfirmedArguments, (_, spec) => spec.partlyRead);
  const seen = await observe(definition, op, had, true);
  if (!seen) return undefined;
  await rememberLogin(op);
  const isHidden = (name: string): boolean => !(name in had) && (!(name in seen) || seen[name] === NOT_READ);
  note(hiddenArguments, (name, spec) => spec.mode !== "computed" && !spec.providerOnly && isHidden(name));
  return mergeObserved(fields, had, seen);
}

/** Reads an existing object. That there is none is an error. */
export async function importObject(
  definition: ResourceDefinition,
  account: Account,
  text: string,
  known: Values = {},
): Promise<Outcome> {
  const run = Run.sharedRead(
    account,
    definition.type,
    { state: known, privateState: {} },
    `import ${text} ${known.region ?? ""}`,
  );
  try {
    const state = await importedState(definition, run.op, text, known);
    if (!state) throw new CloudError(NO_SUCH_OBJECT);
    return run.outcome(state);
  } catch (error) {
    return run.outcome(undefined, failure(`Cannot import ${definition.type} ${JSON.stringify(text)}`, error));
  }
}

/** The arguments that the configuration states come back as they were written, unless they are `widened`. */
export async function readData(definition: DataSourceDefinition, account: Account, config: Values): Promise<Outcome> {
  const run = Run.lookup(account, definition.type, config);
  const { fields } = definition;
  try {
    const seen = await definition.read({ ...run.op, want: present(fields, config) });
    const state = mergeObserved(fields, config, { region: run.op.cloud.region, ...seen });
    const stated = Object.entries(fields).filter(([name, { spec }]) => !spec.widened && isStated(spec, config[name]));
    for (const [name] of stated) state[name] = config[name] ?? null;
    return run.outcome(state);
  } catch (error) {
    return run.outcome(undefined, failure(`Cannot read data source ${definition.type}`, error));
  }
}

/** The engines refuse a result that departs from the configuration in any argument, even by `""` for null. */
export async function openEphemeral(
  definition: EphemeralDefinition,
  account: Account,
  config: Values,
): Promise<Outcome> {
  const run = new Run(account, definition.type, { state: config, privateState: {} });
  const { fields } = definition;
  try {
    const seen = mergeObserved(fields, config, await definition.read({ ...run.op, want: present(fields, config) }));
    return run.outcome(
      mapValues(fields, ({ spec }, name) => config[name] ?? (isCloudChosen(spec) ? seen[name] : null) ?? null),
    );
  } catch (error) {
    return run.outcome(undefined, failure(`Cannot open ${definition.type}`, error));
  }
}
