// What the actions that make a snapshot or a backup share.
import { CloudError, unlessFailed } from "../cloud/errors.ts";
import type { Creation } from "../cloud/recovery/proof.ts";
import { untilCarriedOut } from "../cloud/rest/background.ts";
import type { Row } from "../cloud/rest/collection.ts";
import { failureOf, isGone, statusOf } from "../cloud/rest/status.ts";
import type { ActionOp } from "../schema/operations.ts";
import type { Fields } from "../schema/spec.ts";

interface Copy extends Creation {
  /** The status of a finished copy. */
  readonly ready: string;
  /** Runs `create` once the original is free for it, and gives its result. */
  whenFree(create: () => Promise<string>): Promise<string>;
  /** The service's own account of what went wrong, as a sentence. */
  reason(id: string): Promise<string | undefined>;
}

/** Makes exactly one copy, and waits until it is complete. One that the service removes again is made once more. */
export async function makeCopy(
  { cloud, progress }: Pick<ActionOp<Fields>, "cloud" | "progress">,
  { ready, whenFree, reason, ...creation }: Copy,
): Promise<Row> {
  const { collection } = creation;
  let id = "";
  let status: string | undefined;
  let last: Row | undefined;
  const explained = async (problem: string): Promise<string> =>
    [problem, await unlessFailed(reason(id))].filter(Boolean).join(" ");
  const goal = (): string => `the ${collection.name} ${id} to become ${ready}; its status is ${status}`;
  await untilCarriedOut(cloud, {
    async send() {
      // Not `createBy`, which would retry each "not found" that the wait below has to judge.
      id = await whenFree(async () => (await cloud.creates.create(creation)).id);
      progress(`Started the ${collection.name} ${id}.`);
    },
    wait: (judge) =>
      cloud.watch(collection, id, goal, (row) => {
        if (!row || isGone(collection, row)) return judge("idle");
        const now = statusOf(collection, row);
        if (now !== status) progress(`The ${collection.name} ${id} is ${now}.`);
        [last, status] = [row, now];
        return judge(now === ready || failureOf(collection, row) ? "done" : "working");
      }),
    failure: () => explained(`The ${collection.name} was started twice, and disappeared each time.`),
  });
  const failure = last && failureOf(collection, last);
  if (!last || failure) throw new CloudError(await explained(`${failure} It was left in the cloud.`));
  return last;
}
