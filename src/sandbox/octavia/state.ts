import { randomUUID } from "node:crypto";
import type { Json } from "../core/json.ts";
import { Quotas } from "../core/quotas.ts";
import type { BaseCall } from "../core/router.ts";
import type { Caller, Region } from "../core/service.ts";
import type { Table } from "../core/table.ts";
import type { NeutronState } from "../neutron/state.ts";
import { fault, forbidden, missingParent } from "./errors.ts";

export interface Row extends Json {
  id: string;
  project_id: string;
  provisioning_status: string;
  /** The load balancer that it belongs to, or is. */
  root: string;
  /** The load balancer, pool, listener or policy that it was made in. */
  parent: string | null;
}

const LABELS = {
  loadbalancers: "Load Balancer",
  listeners: "Listener",
  pools: "Pool",
  members: "Member",
  healthmonitors: "Health Monitor",
  l7policies: "L7Policy",
  rules: "L7Rule",
};

export type Plural = keyof typeof LABELS;
type Tables = Record<Plural, Table<Row, "root" | "parent">>;

export interface Context {
  db: OctaviaState;
  caller: Caller;
}

export type Call = BaseCall & Context;

function now(): string {
  return new Date().toISOString().slice(0, 19);
}

export function references(rows: Row[]): Json[] {
  return rows.map(({ id }) => ({ id }));
}

/** The load balancers of one region, and all that is in them. */
export class OctaviaState {
  readonly network: NeutronState;
  readonly tables: Tables;
  readonly quotas: Quotas;

  constructor(region: Region, network: NeutronState) {
    this.quotas = new Quotas(region, "load_balancer");
    this.network = network;
    const indexes = { root: (row: Row): string[] => [row.root], parent: (row: Row): (string | null)[] => [row.parent] };
    const entries = Object.keys(LABELS).map((name) => [name, network.store.table(name, indexes)]);
    this.tables = Object.fromEntries(entries) as Tables;
  }

  /** Octavia does not hide another project's object: it refuses it. */
  find(plural: Plural, id: unknown, caller?: Caller, parent?: Row): Row {
    const row = this.tables[plural].get(String(id));
    if (!row || (parent && row.parent !== parent.id)) throw fault(404, `${LABELS[plural]} ${id} not found.`);
    if (caller && !caller.admin && caller.projectId !== row.project_id) throw forbidden();
    return row;
  }

  /** The parent that a request's path names. */
  parentIn({ parent, caller }: Call, plural: Plural): Row {
    if (!this.tables[plural].get(parent)) throw missingParent(LABELS[plural], parent);
    return this.find(plural, parent, caller);
  }

  children(plural: Plural, parent: Row): Row[] {
    return this.tables[plural].by("parent", parent.id);
  }

  /** Every write locks the whole load balancer until it is ACTIVE again. */
  lock(root: string): void {
    if (this.find("loadbalancers", root).provisioning_status !== "ACTIVE") {
      throw fault(409, `Load Balancer ${root} is immutable and cannot be updated.`);
    }
    this.change("loadbalancers", root, {});
  }

  add(plural: Plural, values: Json & Pick<Row, "project_id" | "root" | "parent">): Row {
    const row = this.tables[plural].insert({
      id: randomUUID(),
      provisioning_status: "PENDING_CREATE",
      operating_status: "OFFLINE",
      created_at: now(),
      updated_at: null,
      ...values,
    });
    this.#activate(plural, row);
    return row;
  }

  change(plural: Plural, id: string, values: Json): Row {
    const row = this.tables[plural].update(id, { ...values, provisioning_status: "PENDING_UPDATE", updated_at: now() });
    this.#activate(plural, row);
    return row;
  }

  remove(plural: Plural, id: string, cleanUp?: (row: Row) => void): void {
    this.#after(plural, this.tables[plural].update(id, { provisioning_status: "PENDING_DELETE" }), (row) => {
      this.tables[plural].delete(id);
      cleanUp?.(row);
    });
  }

  #activate(plural: Plural, pending: Row): void {
    this.#after(plural, pending, ({ id, admin_state_up }) => {
      const up = plural === "members" ? "NO_MONITOR" : "ONLINE";
      const operating_status = admin_state_up ? up : "OFFLINE";
      this.tables[plural].update(id, { provisioning_status: "ACTIVE", operating_status, updated_at: now() });
    });
  }

  /** Runs the step later, unless something else has changed the status by then. */
  #after(plural: Plural, pending: Row, step: (row: Row) => void): void {
    this.network.store.later(() => {
      const row = this.tables[plural].get(pending.id);
      if (row?.provisioning_status === pending.provisioning_status) step(row);
    });
  }
}
