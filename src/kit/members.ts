type Key<T> = (member: T) => string;

/** The members of `all` that are not in `unwanted`. */
export function without<T>(all: readonly T[], unwanted: readonly T[], key: Key<T> = String): T[] {
  const keys = new Set(unwanted.map(key));
  return all.filter((member) => !keys.has(key(member)));
}

/** The members of `all` that are also in `others`. */
export function intersect<T>(all: readonly T[], others: readonly T[], key: Key<T> = String): T[] {
  const keys = new Set(others.map(key));
  return all.filter((member) => keys.has(key(member)));
}

/** Takes out `drop` and puts in `add`. Other parties' members stay. */
export function swap<T>(current: readonly T[], drop: readonly T[], add: readonly T[], key: Key<T> = String): T[] {
  return [...without(current, [...drop, ...add], key), ...add];
}

/**
 * Runs a change of our own members that takes several requests. Until it ends, the state lists both the old and the new
 * members, so that the read after a failure keeps whichever exist.
 */
export async function claiming<T extends object>(
  record: (members: T) => void,
  { both, wanted }: { both: T; wanted: T },
  change: () => Promise<void>,
): Promise<void> {
  if (Object.keys(wanted).length === 0) return change();
  record(both);
  await change();
  record(wanted);
}

/** Whether a planned set is known and every member of it is already there. */
export function isAmong(planned: unknown, present: readonly string[]): boolean {
  const all = new Set<unknown>(present);
  return Array.isArray(planned) && planned.every((member) => all.has(member));
}
