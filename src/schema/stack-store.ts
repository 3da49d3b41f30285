// Where `converge` keeps a stack's lock and its records of ownership. One service provides it.
import type { Cloud } from "../cloud/cloud.ts";

/** A small object in the project. Several may have the same name. */
export interface StoreEntry {
  readonly id: string;
  readonly description: string;
  readonly tags: readonly string[];
  /** Changes with each write, on clouds that count them. */
  readonly revision: string | undefined;
}

interface StoreWriteOptions {
  /** The write is part of the locking itself, so it does not wait for the lock to be confirmed. */
  readonly isLock?: boolean;
}

export interface StackStore {
  /** What the cloud calls an entry, for messages. */
  readonly entryName: string;
  readonly maxTags: number;
  /** The project's own entries of this name. */
  list(cloud: Cloud, name: string): Promise<StoreEntry[]>;
  /** Like `list`, but gives none if the cloud does not offer the store to this login. */
  listIfOffered(cloud: Cloud, name: string): Promise<StoreEntry[]>;
  /** Gives the new entry's id. A lost reply may leave a duplicate, which the caller must look for. */
  create(cloud: Cloud, name: string, description: string, options?: StoreWriteOptions): Promise<string>;
  setDescription(cloud: Cloud, id: string, description: string, options?: StoreWriteOptions): Promise<void>;
  /** Safe to repeat. */
  changeTags(cloud: Cloud, id: string, remove: readonly string[], add: readonly string[]): Promise<void>;
  delete(cloud: Cloud, id: string, options?: StoreWriteOptions): Promise<void>;
  /** Leaves an entry that has been written since it was listed. */
  deleteIfUnchanged(cloud: Cloud, entry: StoreEntry, options?: StoreWriteOptions): Promise<void>;
}
