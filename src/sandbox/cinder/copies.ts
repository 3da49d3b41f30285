import { Hono } from "hono";
import * as v from "valibot";
import { type Json, without } from "../core/json.ts";
import type { Env } from "../core/service.ts";
import { badRequest, invalidVolume } from "./errors.ts";
import { type Call, labels, page, parse, route } from "./requests.ts";
import { type CopyRow, newOwned } from "./rows.ts";
import { type CinderState, required } from "./state.ts";

const creation = v.strictObject({ ...labels, volume_id: v.string(), force: v.nullish(v.boolean()) });
const FILTERS = ["name", "status", "volume_id"];

const view = (copy: CopyRow): Json =>
  without(copy, ["project_id", "user_id", "volume_type_id", "volume_image_metadata"]);

/** Snapshots and backups differ in little that is modelled: only a snapshot keeps its volume from being deleted. */
export function copyRoutes(db: CinderState, kind: "Snapshot" | "Backup", pageSize: number): Hono<Env> {
  const { store } = db;
  const key = kind.toLowerCase();
  const table = kind === "Snapshot" ? db.snapshots : db.backups;
  const find = ({ id, caller }: Call): CopyRow => required(kind, table, id, caller);
  const list = (call: Call): Json =>
    page(call, { plural: `${key}s`, rows: table.all(), filters: FILTERS, pageSize, view });
  const create = ({ body, caller }: Call): Json => {
    const { volume_id, force, ...request } = parse(creation, body, key);
    const { status, size, volume_type_id, volume_image_metadata } = required("Volume", db.volumes, volume_id, caller);
    if (status !== "available" && !(force && status === "in-use")) {
      throw invalidVolume(`Volume ${volume_id} status must be available, but current status is: ${status}.`);
    }
    const copy = table.insert({ ...newOwned(caller, request), volume_id, size, volume_type_id, volume_image_metadata });
    store.later(() => table.get(copy.id)?.status === "creating" && table.update(copy.id, { status: "available" }));
    return { [key]: view(copy) };
  };
  const remove = (call: Call): void => {
    const { id, status } = find(call);
    if (!["available", "error"].includes(status))
      throw badRequest(`Invalid ${key}: ${kind} status must be available or error.`);
    table.update(id, { status: "deleting" });
    store.later(() => table.delete(id));
  };
  return new Hono<Env>()
    .get("/", route(store, 200, list))
    .get("/detail", route(store, 200, list))
    .post("/", route(store, 202, create))
    .get(
      "/:id",
      route(store, 200, (call) => ({ [key]: view(find(call)) })),
    )
    .delete("/:id", route(store, 202, remove));
}
