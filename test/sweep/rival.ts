// The fault that only a create can meet: its request is lost, and another state makes the same object at that moment.
import type { Fault } from "../../src/sandbox/index.ts";
import { lookAlikesIn, mayLackProof } from "../support/proof.ts";
import type { Operation, Result } from "./operation.ts";
import type { Finding } from "./tally.ts";

type Strike = (fault: Fault) => Promise<Result | undefined>;

/**
 * The run must end like one that starts just after the other state's create, or else fail and leave that object alone.
 */
export async function meetRival(operation: Operation, strike: Strike): Promise<Finding[] | undefined> {
  let rival: Result;
  const before = async () => (rival = await operation.apply());
  const actual = await strike({ before, reset: true });
  if (!actual) return undefined;
  const [theirs, afterRival] = [rival.state?.id, rival.cloud];
  const expected = await operation.run(undefined, afterRival);
  const failed = actual.errors.length > 0;
  const findings: Finding[] = [];
  const isExcused = lookAlikesIn(actual.errors.join()).length > 0 && mayLackProof(operation.type);
  if (failed && expected.errors.length === 0 && !isExcused) {
    findings.push({ flaw: "failed runs", detail: actual.errors.join(" ") });
  }
  // Some types only set something on an object, and then two states have one id with no fault either.
  // A zone's offer can be accepted once, with its key, so any accept that brought the zone to the project counts.
  const isShared = expected.state?.id === theirs || operation.type === "openstack_dns_transfer_accept_v2";
  if (actual.state?.id === theirs && !isShared) {
    findings.push({ flaw: "objects taken", detail: `it holds the rival's ${theirs}` });
  }
  const due = failed && !actual.state ? afterRival : expected.cloud;
  return [...findings, ...operation.changesSince(afterRival, due, actual.cloud)];
}
