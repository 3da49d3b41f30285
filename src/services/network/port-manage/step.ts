// Works out one port's next values and claims. It never reaches the cloud.

import { intersect, swap, without } from "../../../kit/members.ts";
import type { Port } from "../api.ts";
import { pairKey } from "../port/security.ts";
import type { Settings } from "./fields.ts";
import { type Claims, SCALARS, type Scalar, type ScalarClaim, SETS, type SetClaim } from "./undo-record.ts";

type SetName = (typeof SETS)[number];
type Key = (member: string) => string;
type Pair = Port["allowed_address_pairs"][number];

/** New values under their API keys. */
export type Changes = Partial<Pick<Port, SetName>> & { [Name in (typeof SCALARS)[number]]?: Scalar };

export interface Step {
  readonly changes: Changes;
  /** The changes in words. */
  readonly lines: string[];
  /** The claims once the changes are made. */
  readonly claims: Claims;
  /** The claims that hold whether or not the changes are made. */
  readonly meanwhile: Claims;
}

const NO_CLAIM: SetClaim = { listed: [], added: [], removed: [], exact: false };

function toPair(member: string): { ip_address: string; mac_address: string | undefined } {
  const [ip_address = "", mac_address] = member.split(" ");
  return { ip_address, mac_address };
}

export function membersOf(
  port: Port,
  want: Settings,
  name: SetName,
): { held: string[]; wanted: string[] | undefined; key: Key } {
  if (name === "tags") return { held: port.tags ?? [], wanted: want.tags, key: String };
  if (name === "security_groups") return { held: port.security_groups, wanted: want.security_group_ids, key: String };
  const key: Key = (member) => pairKey(port.mac_address)(toPair(member));
  const text = ({ ip_address, mac_address }: Pair): string => `${ip_address} ${mac_address || port.mac_address}`;
  const wanted = [...new Map(want.allowed_address_pairs?.map((each) => [key(text(each)), text(each)])).values()];
  return { held: port.allowed_address_pairs.map(text), wanted: wanted.length > 0 ? wanted : undefined, key };
}

/**
 * Whether a member is ours is decided once, when it is first listed or removed, so correcting drift never changes that.
 */
function claimSet(base: string[], wanted: string[], exact: boolean, old: SetClaim, key: Key): SetClaim {
  const found = without(old.listed, old.added, key);
  const theirs = [...found, ...without(base, old.listed, key)];
  const removed = exact ? without(old.exact ? swap(old.removed, [], found, key) : base, wanted, key) : [];
  return { listed: wanted, added: without(wanted, theirs, key), removed, exact };
}

function eitherSet(old: SetClaim, next: SetClaim, key: Key): SetClaim {
  const both = (part: "listed" | "added" | "removed"): string[] => swap(old[part], [], next[part], key);
  return { listed: both("listed"), added: both("added"), removed: both("removed"), exact: old.exact || next.exact };
}

function stepSet(result: Step, name: SetName, port: Port, old: SetClaim | undefined, want: Settings): void {
  const { held, wanted, key } = membersOf(port, want, name);
  if (!old && !wanted) return;
  const before = old ?? NO_CLAIM;
  const base = swap(held, before.added, before.removed, key);
  const claim = wanted && claimSet(base, wanted, want.enforce === true, before, key);
  result.claims[name] = claim;
  result.meanwhile[name] = eitherSet(before, claim ?? NO_CLAIM, key);

  const target = claim?.exact ? claim.listed : swap(base, [], wanted ?? [], key);
  const [add, drop] = [without(target, held, key), without(held, target, key)];
  if (add.length + drop.length === 0) return;
  const next = [...intersect(held, target, key), ...add];
  if (name === "allowed_address_pairs") result.changes[name] = next.map(toPair);
  else result.changes[name] = next;
  result.lines.push(
    ...add.map((each) => `add ${each} to ${name}`),
    ...drop.map((each) => `remove ${each} from ${name}`),
  );
}

function scalarOf(port: Port, name: (typeof SCALARS)[number]): Scalar {
  const value = port[name];
  if (typeof value === "string" || typeof value === "boolean") return value;
  return name === "description" ? "" : null;
}

function stepScalar(
  result: Step,
  name: (typeof SCALARS)[number],
  port: Port,
  old: ScalarClaim | undefined,
  wanted: Scalar | undefined,
): void {
  const held = scalarOf(port, name);
  const found = old ? old.found : held;
  result.meanwhile[name] = old;
  if (wanted !== undefined) {
    result.claims[name] = { found, ours: [wanted] };
    result.meanwhile[name] = { found, ours: [...new Set([...(old?.ours ?? []), wanted])] };
  }
  // A value that somebody else has set since is not ours to undo.
  const target = wanted ?? (old?.ours.includes(held) ? found : held);
  if (target === held) return;
  result.changes[name] = target;
  result.lines.push(`change ${name} from ${JSON.stringify(held)} to ${JSON.stringify(target)}`);
}

/** What brings a port to `want`. What was claimed and is no longer wanted is undone, so `{}` undoes everything. */
export function step(port: Port, old: Claims | undefined, want: Settings): Step {
  const result: Step = { changes: {}, lines: [], claims: {}, meanwhile: {} };
  for (const name of SETS) stepSet(result, name, port, old?.[name], want);
  for (const name of SCALARS) stepScalar(result, name, port, old?.[name], want[name]);
  return result;
}

/** The port as it would be without our changes. */
export function undone(port: Port, claims: Claims | undefined): Port {
  return Object.assign({ ...port }, step(port, claims, {}).changes);
}
