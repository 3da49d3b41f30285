import type { Cloud } from "../cloud/cloud.ts";
import { ApiError, CloudError } from "../cloud/errors.ts";

type Blockers = () => Promise<string[]> | undefined;

/** Neutron's conflicts that no wait can clear. */
const FINAL_CONFLICTS = ["OverQuota", "SecurityGroupCannotRemoveDefault", "TrunkDisabled"];

const isInUse = (error: unknown): error is ApiError =>
  error instanceof ApiError && error.status === 409 && !FINAL_CONFLICTS.includes(error.type ?? "");

/** The failure of a delete, with what stands in its way as far as that can be listed. */
export async function blockedError(message: string, blockers: Blockers): Promise<CloudError> {
  const found = (await blockers()?.catch(() => [])) ?? [];
  const users = found.length > 0 ? `\nIt is used by:\n${found.map((each) => `- ${each}`).join("\n")}` : "";
  return new CloudError(`${message}${users}`);
}

/** What uses an object is often on its way out, so a conflict is retried until the timeout. */
export async function removeOnceFree(
  cloud: Cloud,
  name: string,
  remove: () => Promise<void>,
  blockers: Blockers,
): Promise<void> {
  try {
    await cloud.deadline.retry(isInUse, remove);
  } catch (error) {
    if (!isInUse(error)) throw error;
    throw await blockedError(`The ${name} was still in use when the timeout ran out. ${error.message}`, blockers);
  }
}
