import { randomUUID } from "node:crypto";
import { ApiError } from "../core/errors.ts";
import { Quotas } from "../core/quotas.ts";
import type { BaseCall } from "../core/router.ts";
import type { Region } from "../core/service.ts";
import type { Store } from "../core/store.ts";
import type { Table } from "../core/table.ts";
import { forbidden, reaches, scopeOf } from "./scope.ts";

export interface Owned {
  id: string;
  project_id: string;
  created_at: string;
  updated_at: string | null;
}

/** What zones and record sets have in common. */
export interface Entry extends Owned {
  name: string;
  type: string;
  description: string | null;
  ttl: number | null;
  status: "PENDING" | "ACTIVE";
  action: "CREATE" | "UPDATE" | "DELETE" | "NONE";
  version: number;
}

export interface Zone extends Entry {
  email: string;
  masters: string[];
  attributes: Record<string, string>;
}

export interface RecordSet extends Entry {
  zone_id: string;
  zone_name: string;
  records: string[];
}

export interface Share extends Owned {
  zone_id: string;
  target_project_id: string;
}

export interface TransferRequest extends Owned {
  zone_id: string;
  zone_name: string;
  target_project_id: string | null;
  description: string | null;
  key: string;
  status: "ACTIVE" | "COMPLETE";
}

export interface TransferAccept extends Owned {
  zone_id: string;
  zone_transfer_request_id: string;
  key: string;
  status: "COMPLETE";
}

export type Call = BaseCall & { db: DesignateState };

/** Designate's times have microseconds and no zone. */
export const now = (): string => new Date().toISOString().replace(/\.\d+Z/, ".000000");

export function newOwned(project_id: string): Owned {
  return { id: randomUUID(), project_id, created_at: now(), updated_at: null };
}

export function newEntry(project_id: string): Omit<Entry, "name" | "type" | "description" | "ttl"> {
  return { ...newOwned(project_id), status: "PENDING", action: "CREATE", version: 1 };
}

export class DesignateState {
  readonly zones: Table<Zone, "name">;
  readonly recordSets: Table<RecordSet, "zone_id">;
  readonly shares: Table<Share, "zone_id">;
  readonly transferRequests: Table<TransferRequest>;
  readonly transferAccepts: Table<TransferAccept>;
  readonly quotas: Quotas;
  readonly #store: Store;

  constructor(region: Region) {
    const { store } = region;
    this.quotas = new Quotas(region, "dns");
    this.shares = store.table<Share, "zone_id">("zone_shares", { zone_id: ({ zone_id }) => [zone_id] });
    this.transferRequests = store.table("transfer_requests", {});
    this.transferAccepts = store.table("transfer_accepts", {});
    this.#store = store;
    this.zones = store.table<Zone, "name">("zones", { name: ({ name }) => [name.toLowerCase()] });
    this.recordSets = store.table<RecordSet, "zone_id">("recordsets", { zone_id: ({ zone_id }) => [zone_id] });
  }

  sees(call: BaseCall, zone: Zone): boolean {
    const { project } = scopeOf(call);
    return reaches(call, zone) || this.shares.by("zone_id", zone.id).some((each) => each.target_project_id === project);
  }

  /** A project that a zone is shared with sees it, but may not change it. */
  ownZone(call: BaseCall, id: string): Zone {
    const zone = this.zone(call, id);
    if (!call.caller.admin && !reaches(call, zone)) throw forbidden();
    return zone;
  }

  zone(call: BaseCall, id: string): Zone {
    const zone = this.zones.get(id);
    if (!zone || !this.sees(call, zone)) throw new ApiError(404, "zone_not_found", "Could not find Zone");
    return zone;
  }

  /** Stores a change, which stays PENDING until the name servers have it. */
  write<R extends Entry, I extends string>(table: Table<R, I>, row: R, onDeleted?: () => void): R {
    this.#store.later(() => {
      // A later change settles by itself. A transfer is no such change, and keeps the version.
      const stored = table.get(row.id);
      if (stored?.version !== row.version) return;
      if (row.action !== "DELETE") return void table.insert({ ...stored, status: "ACTIVE", action: "NONE" });
      table.delete(row.id);
      onDeleted?.();
    });
    return table.insert(row);
  }
}

export function changed<R extends Entry>(row: R, action: "UPDATE" | "DELETE", values: Partial<R> = {}): R {
  return { ...row, ...values, status: "PENDING", action, version: row.version + 1, updated_at: now() };
}

/** Designate keeps a zone's own SOA and NS records. */
export function isManaged({ name, zone_name, type }: RecordSet): boolean {
  return name === zone_name && ["SOA", "NS"].includes(type);
}
