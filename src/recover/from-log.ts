// Recovers from the engine's output. The plan shows which addresses still lack an object, and that each import works.
import type { StateInstance } from "../engine-cli/state.ts";
import { allKnown } from "../journal/arguments.ts";
import { typeInAddress } from "../journal/held.ts";
import { ID_PLACEHOLDER, type PlannedCreate } from "../journal/planned-create.ts";
import { isAbsent } from "../schema/identity.ts";
import { resources } from "../services/index.ts";
import { type Doubt, type Findings, type Import, notesOn, occupied } from "./imports.ts";
import type { Plan, Planner } from "./plan.ts";

const IN_FLIGHT =
  "Its create was under way, so the log has no id. Look for the object before you apply: it may carry a text that " +
  'begins with "stackwright-". Import it or delete it.';

/** `undefined` while the import id needs a parent's that is not known. */
function importIdOf(id: string, planned: PlannedCreate): string | undefined {
  const isWhole = planned.importId === ID_PLACEHOLDER || id.includes("/");
  if (!isWhole && !allKnown(planned.arguments)) return undefined;
  const text = isWhole ? id : planned.importId.replace(ID_PLACEHOLDER, () => id);
  return planned.region ? `${text}@${planned.region}` : text;
}

export async function fromLog(
  logged: ReadonlyMap<string, string | undefined>,
  state: readonly StateInstance[],
  imported: ReadonlySet<string>,
  planner: Planner,
): Promise<Findings> {
  const occupants = new Map(state.map((instance) => [instance.address, instance]));
  // An import id may have a parent's id before the object's own, and a region after it.
  const importedObjects = new Set(
    [...imported].flatMap((each) => [each, each.replace(/ .*\//, " ").replace(/@[^@]*$/, "")]),
  );
  const isHeld = (address: string, id: string): boolean =>
    occupants.get(address)?.attributes.id === id || importedObjects.has(`${typeInAddress(address)} ${id}`);
  const heldIds = new Set(state.map(({ type, attributes }) => `${type} ${attributes.id}`));
  const waiting = new Map([...logged].filter(([address, id]) => id === undefined || !isHeld(address, id)));
  const [doubts, notes]: [Doubt[], string[]] = [[], []];
  const imports = new Map<Import, PlannedCreate>();
  if (waiting.size === 0) return { imports: [], doubts, notes };

  function dropRefused(plan: Plan): void {
    const count = imports.size;
    for (const [one, { type }] of imports) {
      const refusal =
        plan.errors.find(({ summary }) => summary === `Cannot import ${type} ${JSON.stringify(one.id)}`) ??
        plan.errors.find(
          ({ summary }) => summary === `Cannot import ${type} ${JSON.stringify(one.id.replace(/@[^@]*$/, ""))}`,
        );
      if (!refusal) continue;
      imports.delete(one);
      doubts.push({ subject: one.address, reason: `${refusal.summary}. ${refusal.detail}` });
    }
    if (imports.size === count) throw planner.failure(plan);
  }

  /** Whether that settles the address. */
  function take(address: string, id: string, planned: PlannedCreate): boolean {
    const definition = resources.get(planned.type);
    const occupant = occupants.get(address);
    // These only set something on another object, and an import would also take what others have set.
    if (!definition || (isAbsent(definition.list) && !isAbsent(definition.identity))) return true;
    if (heldIds.has(`${planned.type} ${id}`))
      doubts.push({ subject: address, reason: `The state has ${id} at another address.` });
    else if (occupant) doubts.push(occupied(occupant, id));
    else if (isAbsent(definition.identity)) {
      doubts.push({
        subject: address,
        reason: `The run made ${id}, which cannot be imported. ${definition.identity.none}`,
      });
    } else {
      const importId = importIdOf(id, planned);
      if (importId === undefined) return false;
      imports.set({ address, id: importId }, planned);
    }
    return true;
  }

  let plan: Plan;
  for (;;) {
    plan = await planner.plan([...imports.keys()]);
    if (plan.errors.length > 0) {
      dropRefused(plan);
      continue;
    }
    const count = imports.size;
    for (const [address, planned] of plan.creates) {
      const id = waiting.get(address);
      if (id !== undefined && take(address, id, planned)) waiting.delete(address);
    }
    if (imports.size === count) break;
  }
  for (const [address, id] of waiting) {
    const isPlanned = plan.creates.has(address);
    if (id === undefined) {
      if (isPlanned) doubts.push({ subject: address, reason: IN_FLIGHT });
    } else {
      const why = isPlanned ? "its parent is not known" : "the plan does not create this address";
      doubts.push({ subject: address, reason: `The run made ${id}, but ${why}.` });
    }
  }
  for (const [{ address }, planned] of imports) notes.push(...notesOn(address, planned, plan.replaced.has(address)));
  return { imports: [...imports.keys()], doubts, notes };
}
