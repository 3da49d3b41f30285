// Some creates take over what is there already, such as a Swift object or a router's routes. When a resource moves to
// another address without a `moved` block, the old one's delete may come after the new one's create. It must then
// leave alone what the new one holds.
import type { RestClient } from "../rest/client.ts";

type Op = { readonly cloud: RestClient & { readonly takeovers: Map<string, Scope> } };
type Running = Set<Promise<unknown>>;

/** What this run has done within one object, such as a router. */
export class Scope {
  readonly taken = new Set<string>();
  readonly creates: Running = new Set();
  readonly deletes: Running = new Set();
}

function scopeOf({ cloud: { takeovers, region } }: Op, name: string): Scope {
  const key = JSON.stringify([region, name]);
  const scope = takeovers.get(key) ?? new Scope();
  takeovers.set(key, scope);
  return scope;
}

/** The items that this run has taken within `scope`, for a caller that orders its operations itself. */
export const takenIn = (op: Op, scope: string): Set<string> => scopeOf(op, scope).taken;

/** Creates run in parallel, and so do deletes, but each waits for the earlier operations of the other kind. */
function after<T>({ cloud }: Op, others: Running, own: Running, work: () => Promise<T>): Promise<T> {
  const result = cloud.deadline.waitFor("earlier changes to the same object", Promise.allSettled(others)).then(work);
  own.add(result);
  return result.finally(() => own.delete(result));
}

/** Runs a create that takes over the `items` within `scope`. The list is read after the create, which may add to it. */
export function takeOver<T>(op: Op, scope: string, items: readonly string[], create: () => Promise<T>): Promise<T> {
  const { taken, creates, deletes } = scopeOf(op, scope);
  return after(op, deletes, creates, async () => {
    const result = await create();
    for (const item of items) taken.add(item);
    return result;
  });
}

/** Runs a delete, which must leave alone the items that this run's creates have `taken`. */
export async function release(
  op: Op,
  scope: string,
  remove: (taken: ReadonlySet<string>) => Promise<unknown>,
): Promise<void> {
  const { taken, creates, deletes } = scopeOf(op, scope);
  await after(op, creates, deletes, () => remove(taken));
}

/** Like `takeOver`, where the create takes all of the object. */
export function takeOverWhole<T>(op: Op, scope: string, create: () => Promise<T>): Promise<T> {
  return takeOver(op, scope, [scope], create);
}

/** Runs a delete, unless this run has taken the object over. */
export function releaseWhole(op: Op, scope: string, remove: () => Promise<unknown>): Promise<void> {
  return release(op, scope, async (taken) => taken.has(scope) || remove());
}
