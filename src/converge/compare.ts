import { aboutArgument } from "../lifecycle/diagnostic.ts";
import { ONLY_RECORDED, plan } from "../lifecycle/plan.ts";
import { present } from "../lifecycle/present.ts";
import type { Stored } from "../lifecycle/run.ts";
import type { Change } from "../lifecycle/write.ts";
import { hiddenArguments } from "../schema/imported.ts";
import { elementsOf, membersOf, sameMeaning } from "../schema/meaning.ts";
import { looksSecret } from "../schema/secret-text.ts";
import { nestedFields, type Spec } from "../schema/spec.ts";
import { holdsUnknown, isBlank, isRecord, isUnknown, mapValues, type Value, type Values } from "../schema/values.ts";
import { type BlockDevice, blockDeviceFields } from "../services/compute/server/disks/block-device.ts";
import { deletionFlags } from "../services/compute/server/disks/imported.ts";
import { type Block, nicFields } from "../services/compute/server/nics/fields.ts";
import { pairBlocks } from "../services/compute/server/nics/matching.ts";
import { recall } from "../services/compute/server/nics/private-state.ts";
import { type Declared, isSecret } from "./declaration.ts";
import { Refusal } from "./finding.ts";
import { type FieldChange, type Json, KNOWN_AFTER_APPLY, SENSITIVE } from "./report.ts";

export interface Comparison {
  readonly changes: FieldChange[];
  readonly unchecked: string[];
  readonly warnings: string[];
  /** The changed fields that only a new object could have. */
  readonly immutable: string[];
  readonly change: Change;
  /** What the change starts from. */
  readonly stored: Stored | undefined;
}

/** Unset members are left out, and what looks like a secret is masked. */
export function toJson(value: Value | undefined, key?: string): Json {
  if (looksSecret(value, key)) return SENSITIVE;
  if (isUnknown(value)) return KNOWN_AFTER_APPLY;
  if (Array.isArray(value)) return value.map((each) => toJson(each));
  if (!isRecord(value)) return value ?? null;
  return mapValues(Object.fromEntries(Object.entries(value).filter(([, member]) => member !== null)), toJson);
}

function fieldChange(
  declared: Declared,
  field: string,
  before: Value | undefined,
  after: Value | undefined,
): FieldChange {
  if (isSecret(declared, field)) return { field, before: SENSITIVE, after: SENSITIVE, sensitive: true };
  return { field, before: toJson(before), after: toJson(after), sensitive: false };
}

function statedFields({ kind }: Declared, config: Values): [string, Spec][] {
  return Object.entries(kind.resource.fields).flatMap(([name, { spec }]) =>
    config[name] === null ? [] : [[name, spec]],
  );
}

/** In a lone block, a member that is not declared keeps its value in place of taking its default. */
function withoutDefaults(spec: Spec, asked: Value, had: Value | undefined): Value {
  const fields = nestedFields(spec);
  const [block] = elementsOf(asked);
  if (!fields || !isRecord(block) || elementsOf(asked).length > 1 || elementsOf(had).length !== 1) return asked;
  const members = membersOf(elementsOf(had)[0]);
  return [
    mapValues(fields, (field, name) => block[name] ?? (field.spec.mode === "default" ? (members[name] ?? null) : null)),
  ];
}

/** A disk whose block does not say whether it goes with the server stays as it is. Blocks pair by volume, not by place. */
function withLiveDeletion(asked: Value, { state, privateState }: Stored): Value {
  if (holdsUnknown(asked)) return asked;
  const devices = (block_device: Value): BlockDevice[] =>
    present(blockDeviceFields, { block_device }).block_device as BlockDevice[];
  const flags = deletionFlags(devices(asked), devices(state.block_device ?? null), privateState);
  return elementsOf(asked)
    .map(membersOf)
    .map((block, index) => ({ ...block, delete_on_termination: block.delete_on_termination ?? flags[index] ?? null }));
}

/** The server's NICs that the declaration has a block for. The others are then not ours to detach. */
function declaredNics(asked: Value, { state, privateState }: Stored): Value {
  const blocks = (network: Value): Block[] => present(nicFields, { network }).network as Block[];
  const nics = recall(blocks(state.network ?? null), privateState);
  const stored = elementsOf(state.network).map(membersOf);
  return pairBlocks(blocks(asked), nics).flatMap((nic) => (nic && stored[nics.indexOf(nic)]) ?? []);
}

/** An import takes all that the object has. What others added is kept out of the comparison, so that it stays. */
function startingPoint(declared: Declared, asked: Values, found: Stored): { config: Values; stored: Stored } {
  const config = { ...asked };
  const state: Values = { ...found.state, ...(asked.timeouts !== undefined && { timeouts: asked.timeouts }) };
  for (const [name, spec] of statedFields(declared, asked)) {
    const value = asked[name] ?? null;
    if (spec.providerOnly && !spec.forceNew) state[name] = value;
    else if (name === "block_device") config[name] = withLiveDeletion(value, found);
    else if (name === "network") state[name] = isBlank(value) ? (state[name] ?? null) : declaredNics(value, found);
    else if (isRecord(value) && spec.shape.kind === "map") {
      state[name] = Object.fromEntries(
        Object.entries(membersOf(state[name])).filter(([key]) => Object.hasOwn(value, key)),
      );
    } else if (name !== "tags") config[name] = withoutDefaults(spec, value, state[name]);
    else if (!declared.options.exactTags && Array.isArray(value) && Array.isArray(state.tags)) {
      config.tags = [...new Set([...state.tags, ...value])];
    }
  }
  return { config, stored: { state, privateState: found.privateState } };
}

export function compareWithNothing(declared: Declared, config: Values, env: NodeJS.ProcessEnv): Comparison {
  const { planned, diagnostics } = plan(declared.definition, { config, prior: undefined, privateState: {}, env });
  const changes = statedFields(declared, config).map(([name]) => fieldChange(declared, name, null, config[name]));
  const warnings = Refusal.warningsOf(diagnostics);
  return { changes, unchecked: [], warnings, immutable: [], change: { config, planned }, stored: undefined };
}

/** Compares the declared fields alone with an object that has just been imported. */
export function compare(declared: Declared, asked: Values, found: Stored, env: NodeJS.ProcessEnv): Comparison {
  const { config, stored } = startingPoint(declared, asked, found);
  const { state, privateState } = stored;
  const request = { config, prior: state, privateState, env, onlyStated: true, deletesFirst: false };
  const { planned, replace, recorded, diagnostics } = plan(declared.definition, request);
  // There is no state to record a value in.
  const relevant = diagnostics.filter(({ detail }) => !detail.includes(ONLY_RECORDED));
  const hidden = hiddenArguments.get(privateState) ?? [];
  const stated = statedFields(declared, config);
  const seen = stated.filter(([name]) => !hidden.includes(name));
  const changed = seen.filter(
    ([name, spec]) => !recorded.includes(name) && !sameMeaning(spec, planned[name], state[name]),
  );
  // The provider takes an empty value in these fields for "whatever the cloud has". Maps only ever add.
  const stuck = seen.filter(
    ([name]) =>
      isBlank(config[name]) && !isRecord(config[name]) && !isBlank(planned[name]) && !holdsUnknown(planned[name]),
  );
  const leavesNics =
    changed.some(([name]) => name === "network") &&
    elementsOf(state.network).length < elementsOf(found.state.network).length;
  if (leavesNics)
    relevant.push(aboutArgument("warning", ["network"], "has no block for a NIC, which stays on the server"));
  return {
    changes: [...new Set([...changed, ...stuck])].map(([name]) =>
      fieldChange(declared, name, found.state[name], config[name]),
    ),
    unchecked: stated.map(([name]) => name).filter((name) => hidden.includes(name)),
    warnings: Refusal.warningsOf(relevant),
    immutable: [...new Set([...replace.filter((name) => !hidden.includes(name)), ...stuck.map(([name]) => name)])],
    change: { config, planned },
    stored,
  };
}

export function describeChanges(changes: readonly FieldChange[]): string {
  return changes
    .map(({ field, before, after }) => `${field} is ${JSON.stringify(before)}, not ${JSON.stringify(after)}`)
    .join("; ");
}
