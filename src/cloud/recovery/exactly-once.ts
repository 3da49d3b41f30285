import { ApiError, OutcomeUnknownError } from "../errors.ts";
import type { RestClient } from "../rest/client.ts";

/** A request that keeps getting lost, or keeps ending in a 500, is given up after so many tries. */
export const MOST_LOSSES = 5;
/** A gateway may give up on a request that the service is still working on. This many checks take over two seconds. */
const LOOKS = 8;

interface Action {
  send(): Promise<unknown>;
  /** Whether the cloud shows that the action was done. It is asked only once that is in doubt. */
  tookEffect(): Promise<boolean>;
  /** Whether a refusal is transient. */
  passing?(error: ApiError): boolean;
}

/** Whether `look` comes true within a short while. */
export function showsSoon(cloud: RestClient, goal: string, look: () => Promise<boolean>): Promise<boolean> {
  let looks = 0;
  return cloud.deadline.until(goal, async () => (await look()) || (++looks < LOOKS ? undefined : false));
}

/**
 * Sends a write that must not be repeated blindly. When its reply is lost, it is repeated only if it shows no effect.
 * The repeat may be refused because the first attempt succeeded after all, so the effect is checked again then.
 */
export function exactlyOnce(cloud: RestClient, { send, tookEffect, passing = () => false }: Action): Promise<void> {
  let losses = 0;
  let inDoubt = false;
  const attempt = async (): Promise<void> => {
    try {
      await send();
    } catch (error) {
      if (error instanceof OutcomeUnknownError) {
        inDoubt = true;
        if (await showsSoon(cloud, `the effect of this request: ${error.message}`, tookEffect)) return;
        if (!error.overload) losses++;
        if (losses < MOST_LOSSES && Date.now() < cloud.deadline.at) {
          await cloud.deadline.sleep(error.overload?.retryAfterMs ?? 0);
          return attempt();
        }
      } else if (error instanceof ApiError) {
        inDoubt ||= error.resent;
        if (inDoubt && (await tookEffect())) return;
      }
      throw error;
    }
  };
  return cloud.deadline.retry(passing, attempt);
}
