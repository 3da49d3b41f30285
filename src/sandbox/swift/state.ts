import { ApiError } from "../core/errors.ts";
import type { ByteCall } from "../core/router.ts";
import type { Store } from "../core/store.ts";
import type { Table } from "../core/table.ts";

/** By lower-case name. The values are bytes, spelt as Latin-1. */
export type HeaderMap = Record<string, string>;

export interface Account {
  id: string;
  headers: HeaderMap;
}

export interface Container {
  /** `<account>/<name>` */
  id: string;
  account: string;
  name: string;
  headers: HeaderMap;
  created_at: string;
}

/** What an upload leaves. */
export interface Content {
  headers: HeaderMap;
  /** In base64. For a static large object it is the manifest. */
  data: string;
  etag: string;
  bytes: number;
}

export interface Version extends Content {
  created_at: string;
  /** One that was written while versioning was off has the id "null". */
  isVersioned: boolean;
}

export interface StoredObject {
  /** `<account>/<container>/<name>` */
  id: string;
  container: string;
  name: string;
  /** Oldest first. */
  versions: Version[];
  /** Whether the last version is the object. If not, only its history is left. */
  isLive: boolean;
}

/** A request with its path taken apart. `container` and `object` are empty above their level. */
export interface Call extends ByteCall {
  db: SwiftState;
  account: string;
  container: string;
  object: string;
}

export const notFound = (): ApiError => new ApiError(404, "NotFound", "The resource could not be found.");
export const badRequest = (message: string): ApiError => new ApiError(400, "BadRequest", message);

export function hasExpired({ headers }: Content): boolean {
  return Number(headers["x-delete-at"]) * 1000 <= Date.now();
}

export function currentOf(row: StoredObject | undefined): Version | undefined {
  const last = row?.isLive ? row.versions.at(-1) : undefined;
  return last && !hasExpired(last) ? last : undefined;
}

export class SwiftState {
  readonly accounts: Table<Account>;
  readonly containers: Table<Container, "account">;
  readonly objects: Table<StoredObject, "container">;

  constructor(store: Store) {
    this.accounts = store.table("swift_accounts", {});
    this.containers = store.table<Container, "account">("swift_containers", { account: (row) => [row.account] });
    this.objects = store.table<StoredObject, "container">("swift_objects", { container: (row) => [row.container] });
  }

  findContainer(account: string, name: string): Container | undefined {
    return this.containers.get(`${account}/${name}`);
  }

  container(account: string, name: string): Container {
    const row = this.findContainer(account, name);
    if (!row) throw notFound();
    return row;
  }

  object(container: Container, name: string): StoredObject {
    const id = `${container.id}/${name}`;
    return this.objects.get(id) ?? { id, container: container.id, name, versions: [], isLive: false };
  }

  /** The objects of a container that can be read now, in order. */
  contents(container: Container, prefix = ""): (Version & { name: string })[] {
    const rows = this.objects.by("container", container.id).filter(({ name }) => name.startsWith(prefix));
    return rows.toSorted(byName).flatMap((row) => {
      const version = currentOf(row);
      return version ? { ...version, name: row.name } : [];
    });
  }
}

/** Swift orders names by their bytes. */
export const compareNames = (a: string, b: string): number => Buffer.compare(Buffer.from(a), Buffer.from(b));
export const byName = (a: { name: string }, b: { name: string }): number => compareNames(a.name, b.name);
