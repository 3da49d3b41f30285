import type { Cloud } from "../cloud/cloud.ts";
import { ApiError, CloudError } from "../cloud/errors.ts";

type Blockers = () => Promise<string[]> | undefined;

/** Neutron's conflicts that no wait can clear. */
const FINAL_CONFLICTS = ["OverQuota", "SecurityGroupCannotRemoveDefault", "TrunkDisabled"];

const isInUse = (error: unknown): error is ApiError =>
  error instanceof ApiError && error.status === 409 && !FINAL_CONFLICTS.includes(error.type ?? "");

/** The error of a refused delete, naming the objects that block it as far as they can be listed. */
export async function blockedError(message: string, blockers: Blockers): Promise<CloudError> {
  const found = (await blockers()?.catch(() => [])) ?? [];
  const users = found.length > 0 ? `\nIt is used by:\n${found.map((each) => `- ${each}`).join("\n")}` : "";
  return new CloudError(`${message}${users}`);
}

/** Whatever uses the object is often being deleted too, so a conflict is retried until the timeout. */
export async function removeOnceFree(
  cloud: Cloud,
  name: string,
  remove: () => Promise<void>,
  blockers: Blockers,
): Promise<void> {
  try {
    await cloud.deadline.retry(isInUse, remove, cloud.inUseWaitMs);
  } catch (error) {
    if (!isInUse(error)) throw error;
    const state = cloud.inUseWaitMs === Infinity ? "was still in use when the timeout ran out" : "is in use";
    throw await blockedError(`The ${name} ${state}. ${error.message}`, blockers);
  }
}
