import type { Cloud } from "../../cloud/cloud.ts";
import type { ApiError } from "../../cloud/errors.ts";
import { volumes } from "./api.ts";

const isBackingUp = ({ status, detail }: ApiError): boolean => status === 400 && detail.includes("backing-up");

/**
 * Starts a snapshot or a backup, which Cinder refuses while a backup of the volume is under way. The requests take
 * turns, since Cinder accepts two backups that arrive together and then fails one.
 */
export function startCopy(cloud: Cloud, volumeId: string, create: () => Promise<string>): Promise<string> {
  return cloud.deadline.retry(isBackingUp, () => cloud.lock(volumes, `${volumeId} and its copies`, create));
}
