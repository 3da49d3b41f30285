// Every export is a kind that a stack can declare.
import { kind } from "../../kit/kind.ts";
import { backups, snapshots, volumes } from "./api.ts";
import * as resources from "./index.ts";

export const volume = kind(volumes, resources.volume);
export const volumeSnapshot = kind(snapshots, resources.snapshot);
export const volumeBackup = kind(backups, resources.backup);
