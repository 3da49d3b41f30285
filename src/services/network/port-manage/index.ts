import { randomUUID } from "node:crypto";
import * as v from "valibot";
import { CloudError } from "../../../cloud/errors.ts";
import { isAmong, without } from "../../../kit/members.ts";
import { describeFilter } from "../../../kit/search.ts";
import { resource } from "../../../schema/definition.ts";
import { isUnconfirmed } from "../../../schema/imported.ts";
import { namesOf, type State } from "../../../schema/inferred.ts";
import { elementsOf } from "../../../schema/meaning.ts";
import type { CreateOp, Draft } from "../../../schema/operations.ts";
import { privateEntry } from "../../../schema/private-state.ts";
import { holdsUnknown, isKnown, NOT_READ, UNKNOWN } from "../../../schema/values.ts";
import { type Port, ports } from "../api.ts";
import { listedPort, readListing } from "../port/listing.ts";
import { pairKey } from "../port/security.ts";
import { fields, type Settings, selectors, settings } from "./fields.ts";
import { type Selection, select, selectorProblem } from "./selection.ts";
import { step } from "./step.ts";
import { formatUndoRecord, parseUndoRecord, type UndoRecord } from "./undo-record.ts";
import { PortWriter } from "./write.ts";

type F = typeof fields;

/**
 * The port attributes that stay known in a plan, so that correcting drift does not replace rules built on the
 * addresses.
 */
const KNOWN_IN_PLAN: string[] = ["id", "network_id", "mac_address", "all_fixed_ips", "fixed_ip"];

/** Tells the read that ends an update which ports the plan promised. Any others show at the next refresh. */
const promisedPorts = privateEntry("promised", v.array(v.string()));

function keepsPorts(prior: State<F>, change: { changed(...names: (keyof F)[]): boolean }): boolean {
  return prior.ports.length > 0 && !change.changed(...namesOf(selectors));
}

/** The settings that `adopt` writes, which a plan can compare with `ports`. */
const SHOWN = ["allowed_address_pairs", "tags", "description"] as const;

/**
 * Whether imported ports have all the configured pairs, tags and description. Values that were already there are never
 * undone, so there is nothing to record either.
 */
function isAsImported(draft: Draft<F>, { ports }: State<F>): boolean {
  const { config } = draft;
  const others = without<keyof F>(namesOf(settings), SHOWN);
  if (!isUnconfirmed(draft.privateState, "port_ids") || draft.changed(...namesOf(selectors), ...others)) return false;
  if (!isKnown<Settings>(config)) return false;
  const { allowed_address_pairs: pairs = [], tags = [], description }: Settings = config;
  return ports.every((port: Record<string, unknown>) => {
    const held = elementsOf(port.allowed_address_pairs) as typeof pairs;
    const hasPairs = without(pairs, held, pairKey(String(port.mac_address))).length === 0;
    return (
      hasPairs &&
      isAmong(tags, elementsOf(port.all_tags).map(String)) &&
      (description ?? port.description) === port.description
    );
  });
}

/** An id that was listed before may have vanished, but a new one is a mistake. */
async function selectAnew(
  { cloud, want }: CreateOp<F>,
  undoRecord: UndoRecord,
  listedBefore: readonly string[],
): Promise<Selection> {
  const selection = await select(cloud, want, undoRecord);
  const [missing] = without(want.port_ids ?? [], [...listedBefore, ...selection.selected.map((port) => port.id)]);
  if (missing !== undefined) throw new CloudError(`There is no port with the id ${JSON.stringify(missing)}.`);
  return selection;
}

async function reconcile(op: CreateOp<F>, undoRecord: UndoRecord, listedBefore: readonly string[]): Promise<void> {
  try {
    const selection = await selectAnew(op, undoRecord, listedBefore);
    const [filter] = op.want.filter;
    if (filter && selection.selected.length === 0) {
      op.warn(`No port matches ${describeFilter(filter)}. One that matches later will show in a plan.`);
    }
    await new PortWriter(op.cloud, undoRecord, op.want).apply(selection);
  } finally {
    op.record({ undo_record: formatUndoRecord(undoRecord) });
  }
}

function driftOf({ selected, leaving }: Selection, undoRecord: UndoRecord, want: Settings): string[] {
  const describe = (port: Port, wish: Settings, ...news: string[]): string[] =>
    [...news, ...step(port, undoRecord.get(port.id), wish).lines].map((line) => `port ${port.id}: ${line}`);
  return [
    ...selected.flatMap((port) => describe(port, want, ...(undoRecord.has(port.id) ? [] : ["joins the selection"]))),
    ...leaving.flatMap((port) => describe(port, {}, "leaves the selection")),
  ];
}

export const portManage = resource("openstack_networking_port_manage_v2", {
  doc: "Keeps the stated fields on ports that something else owns. It never creates or deletes a port, and destroying it undoes only what it changed.",
  fields,
  rules: { filter: selectorProblem },
  identity: {
    format: "<port id>[,<port id>...]",
    parse(text) {
      const port_ids = [...new Set(text.split(",").map((id) => id.trim()))];
      return port_ids.every(Boolean) ? { id: randomUUID(), known: { port_ids } } : undefined;
    },
  },
  list: { none: "Only the state records which ports it manages." },
  keys: { by: [] },
  plan(draft) {
    const { prior } = draft;
    if (!prior) return;
    if (isAsImported(draft, prior)) return draft.keep(...namesOf(settings));
    if (isUnconfirmed(draft.privateState, "port_ids") && holdsUnknown(draft.config)) {
      // The plan at apply may find nothing to do, and must not contradict this one.
      for (const name of SHOWN) if (draft.changed(name)) draft.set(name, UNKNOWN);
    }
    if (prior.drift.length === 0 && !draft.changed(...namesOf(selectors), ...namesOf(settings))) return;
    const steady = prior.ports.map((port) => ({
      ...port,
      ...Object.fromEntries(without(namesOf(listedPort), KNOWN_IN_PLAN).map((name) => [name, UNKNOWN])),
    }));
    draft.set("ports", keepsPorts(prior, draft) ? steady : UNKNOWN);
    draft.set("drift", UNKNOWN);
    draft.set("undo_record", UNKNOWN);
  },
  // A refusal leaves no object behind. The writes come in `finish`, where a failure still saves the record.
  async create(op) {
    await new PortWriter(op.cloud, new Map(), op.want).check(await selectAnew(op, new Map(), []));
    return randomUUID();
  },
  finish: (op) => reconcile(op, new Map(), op.want.port_ids ?? []),
  async read(op) {
    const { known, privateState } = op;
    const promised = promisedPorts.get(privateState);
    promisedPorts.set(privateState, undefined);
    const undoRecord = parseUndoRecord(known.undo_record);
    const selection = await select(op.cloud, known, undoRecord);
    const { selected, leaving } = selection;
    if (op.importing && selected.length !== known.port_ids?.length) return undefined;
    const living = new Set([...selected, ...leaving].map((port) => port.id));
    const shown = promised ? new Set(promised) : living;
    return {
      port_ids: NOT_READ,
      filter: NOT_READ,
      security_group_ids: NOT_READ,
      allowed_address_pairs: NOT_READ,
      tags: NOT_READ,
      enforce: NOT_READ,
      description: NOT_READ,
      qos_policy_id: NOT_READ,
      admin_state_up: NOT_READ,
      ports: await readListing(
        selected.filter((port) => shown.has(port.id)),
        op,
      ),
      drift: driftOf(selection, undoRecord, known),
      undo_record: formatUndoRecord(new Map([...undoRecord].filter(([id]) => living.has(id)))),
    };
  },
  async update(op) {
    const { prior } = op;
    await reconcile(op, parseUndoRecord(prior.undo_record), prior.port_ids ?? []);
    if (keepsPorts(prior, op))
      promisedPorts.set(
        op.privateState,
        prior.ports.flatMap((port) => port.id ?? []),
      );
  },
  async delete({ cloud, prior }) {
    const undoRecord = parseUndoRecord(prior.undo_record);
    await new PortWriter(cloud, undoRecord, {}).apply({
      selected: [],
      leaving: await cloud.fetchAll(ports, [...undoRecord.keys()]),
    });
  },
});
