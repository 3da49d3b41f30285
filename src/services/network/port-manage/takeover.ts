// When a port passes from one resource to another in one run, the old one's undo may come after the new one's write.
// It must then leave alone what the new one keeps.
import type { Cloud } from "../../../cloud/cloud.ts";
import { takenIn } from "../../../cloud/recovery/takeover.ts";
import { type Port, ports } from "../api.ts";
import { membersOf } from "./step.ts";
import { type Claims, SCALARS, SETS } from "./undo-record.ts";

/** Is among the taken items once this run has worked on the port. */
const VISITED = "visited";

const memberItem = (port: Port, name: (typeof SETS)[number], member: string): string =>
  `${name} ${membersOf(port, {}, name).key(member)}`;

function itemsOf(port: Port, claims: Claims): string[] {
  return [
    ...SETS.flatMap((name) => claims[name]?.listed.map((member) => memberItem(port, name, member)) ?? []),
    ...SETS.filter((name) => claims[name]?.exact),
    ...SCALARS.filter((name) => claims[name]),
  ];
}

function withoutTaken(port: Port, claims: Claims, taken: ReadonlySet<string>): Claims {
  const left = { ...claims };
  for (const name of SCALARS) if (taken.has(name)) left[name] = undefined;
  for (const name of SETS) {
    const claim = claims[name];
    if (!claim) continue;
    const added = claim.added.filter((member) => !taken.has(memberItem(port, name, member)));
    left[name] = { ...claim, added, removed: taken.has(name) ? [] : claim.removed };
  }
  return left;
}

/** Runs one resource's `write` on a port, with the claims that it may still undo. `write` gives its new claims. */
export function inTurn(
  cloud: Cloud,
  listed: Port,
  claims: Claims | undefined,
  write: (port: Port, claims: Claims | undefined) => Promise<Claims>,
): Promise<void> {
  const scope = `${listed.id} and its managed settings`;
  return cloud.lock(ports, scope, async () => {
    const taken = takenIn({ cloud }, scope);
    const port = taken.has(VISITED) ? await cloud.show(ports, listed.id) : listed;
    taken.add(VISITED);
    for (const item of itemsOf(port, await write(port, claims && withoutTaken(port, claims, taken)))) taken.add(item);
  });
}
