import { DEMO_PROJECT } from "../keystone/directory.ts";
import type { QuotaService } from "./seed.ts";
import type { Region } from "./service.ts";
import type { Table } from "./table.ts";

export const UNLIMITED = -1;

/** One service's limits for each project. The service counts its own usage, and words its own refusal. */
export class Quotas {
  readonly #rows: Table<{ id: string; limits: Record<string, number> }>;

  constructor({ store, seed }: Region, service: QuotaService) {
    this.#rows = store.table(`${service}_quotas`, {});
    this.set(DEMO_PROJECT.id, seed.quotas[service] ?? {});
  }

  limit(project: string, key: string): number {
    return this.#rows.get(project)?.limits[key] ?? UNLIMITED;
  }

  /** Whether a project that would then use `total` is past its limit. */
  isExceeded(project: string, key: string, total: number): boolean {
    const limit = this.limit(project, key);
    return limit !== UNLIMITED && total > limit;
  }

  set(project: string, limits: Readonly<Record<string, number>>): void {
    this.#rows.insert({ id: project, limits: { ...this.#rows.get(project)?.limits, ...limits } });
  }

  reset(project: string): void {
    this.#rows.delete(project);
  }
}
