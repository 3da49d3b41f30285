import { randomUUID } from "node:crypto";
import * as v from "valibot";
import { ApiError } from "../core/errors.ts";
import type { BaseCall } from "../core/router.ts";
import type { Caller } from "../core/service.ts";
import type { Store } from "../core/store.ts";
import type { Table } from "../core/table.ts";

interface Acl {
  "project-access": boolean;
  users: string[];
  created: string;
  updated: string;
}

export interface Entity {
  id: string;
  project_id: string;
  creator_id: string;
  status: "ACTIVE";
  created: string;
  updated: string;
  acl: Acl | null;
}

export interface Secret extends Entity {
  name: string | null;
  secret_type: string;
  algorithm: string | null;
  bit_length: number | null;
  mode: string | null;
  expiration: string | null;
  /** `data` is in base64. */
  payload: { type: string; data: string } | null;
  metadata: Record<string, string>;
}

export interface Container extends Entity {
  name: string | null;
  type: string;
  secrets: { name: string | null; secret_id: string }[];
  /** The secrets that were taken out. Their rows stay in Barbican's database. */
  removed?: Container["secrets"];
  consumers: { name: string; URL: string }[];
}

export interface Order extends Entity {
  type: string;
  meta: Record<string, unknown>;
  /** The id of the secret of a key, or of the container of a pair. */
  result: string;
}

export type Call = BaseCall & { db: BarbicanState };

export const badRequest = (message: string): ApiError => new ApiError(400, "BadRequest", message);
export const notFound = (message: string): ApiError => new ApiError(404, "NotFound", message);
export const forbidden = (): ApiError =>
  new ApiError(403, "Forbidden", "Attempt not allowed - please review your user/project privileges");

/** Barbican's times are in UTC, to the second, and name no zone. */
export const timeText = (time: number): string => new Date(time).toISOString().slice(0, 19);
export const now = (): string => timeText(Date.now());
export const parseTime = (text: string): number => Date.parse(/T[\d:.]+$/.test(text) ? `${text}Z` : text);

export function newEntity({ projectId, userId }: Caller): Entity {
  if (!projectId) throw forbidden();
  const time = now();
  return {
    id: randomUUID(),
    project_id: projectId,
    creator_id: userId,
    status: "ACTIVE",
    created: time,
    updated: time,
    acl: null,
  };
}

export function parse<T>(shape: v.GenericSchema<unknown, T>, body: unknown): T {
  const result = v.safeParse(shape, body);
  if (result.success) return result.output;
  const [issue] = result.issues;
  // The issue's own message would repeat the value, which may be a payload.
  throw badRequest(`Provided object does not match schema. Invalid property: '${v.getDotPath(issue) ?? ""}'`);
}

export class BarbicanState {
  readonly secrets: Table<Secret>;
  readonly containers: Table<Container>;
  readonly orders: Table<Order>;
  readonly #base: string;

  constructor(store: Store, base: string) {
    this.secrets = store.table("secrets", {});
    this.containers = store.table("secret_containers", {});
    this.orders = store.table("orders", {});
    this.#base = base;
  }

  /** Barbican names everything by its URL. */
  ref(...path: string[]): string {
    return [this.#base, ...path].join("/");
  }
}
