// The cloud would take a port or a volume from a running server, so a stack refuses that unless the server is its own.
import type { DeclaredObject } from "./declaration.ts";
import { textsIn } from "./references.ts";
import type { ObjectResult } from "./result.ts";

/** The planned deletes that must fail, with their new results. */
export function heldByOthers(results: ReadonlyMap<DeclaredObject, ObjectResult>): [DeclaredObject, ObjectResult][] {
  const all = [...results];
  const own = new Set(
    all.flatMap(([, { mark, action, existing }]) => (mark === "own" || action !== "none" ? existing?.id : [])),
  );
  const deletes = all.filter(([, { action, status }]) => action === "delete" && status === "planned");
  // An attachment that this run deletes lets go of its volume or port first.
  const released = new Set(
    deletes.flatMap(([, { stored }]) =>
      stored?.state.instance_id ? textsIn(stored.state).map((id) => `${stored.state.instance_id} ${id}`) : [],
    ),
  );
  return deletes.flatMap(([object, result]): [DeclaredObject, ObjectResult][] => {
    const holders = (result.stored && object.kind.heldBy?.(result.stored)) ?? [];
    const others = holders.filter((id) => !own.has(id) && !released.has(`${id} ${result.existing?.id}`));
    const error = `It is attached to the server ${others.join(", ")}, which is not this stack's. Detach it first.`;
    return others.length > 0 ? [[object, { ...result, status: "failed", error }]] : [];
  });
}
