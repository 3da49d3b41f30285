// An action that can carry no token, such as a reboot. After a lost reply the cloud can show that it did not happen, but
// never that it did: what looks like it may be another party's.
// 1. Send the request. A reply or a refusal settles it.
// 2. If the outcome is unknown, look for a trace until the request can no longer be expected to land.
// 3. Fail on a trace, and otherwise repeat the request.
import { type ApiError, CloudError, OutcomeUnknownError } from "../errors.ts";
import type { RestClient } from "../rest/client.ts";
import { LANDING_MS } from "./create-recovery.ts";
import { exactlyOnce } from "./exactly-once.ts";

interface Action {
  send(): Promise<unknown>;
  /** A sentence on whatever may be the request's effect; `undefined` if it has had none. */
  trace(): Promise<string | undefined>;
  /** Whether a refusal is transient. */
  passing?(error: ApiError): boolean;
  warn(message: string): void;
}

const UNDECIDED =
  "Nothing proves whether this request was carried out, so it was not repeated. Check before you run the action again.";

export async function atMostOnce(cloud: RestClient, { send, trace, passing, warn }: Action): Promise<void> {
  let lost: OutcomeUnknownError | undefined;
  const requireNoTrace = async (): Promise<false> => {
    if (!lost) return false;
    const found = await trace().catch((error: unknown) => {
      if (!(error instanceof CloudError)) throw error;
      return `The search for its effect failed: ${error.message}`;
    });
    if (found) throw new CloudError([lost.message, found, UNDECIDED].join("\n"));
    return false;
  };
  const attempt = async (): Promise<void> => {
    await requireNoTrace();
    const started = performance.now();
    try {
      await send();
    } catch (error) {
      if (!(error instanceof OutcomeUnknownError)) throw error;
      lost = error;
      const end = performance.now() + Math.max(cloud.connection.scaled(LANDING_MS), performance.now() - started);
      await cloud.deadline.until(`the effect of this request: ${error.message}`, async () => {
        await requireNoTrace();
        return performance.now() >= end || undefined;
      });
      throw error;
    }
  };
  await exactlyOnce(cloud, { send: attempt, tookEffect: requireNoTrace, passing });
  if (lost)
    warn("The request was repeated, because it got no answer and showed no effect. The first may still arrive.");
}
