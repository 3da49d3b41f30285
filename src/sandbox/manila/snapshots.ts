import * as v from "valibot";
import { parse, text } from "../cinder/requests.ts";
import { newOwned } from "../cinder/rows.ts";
import { required } from "../cinder/state.ts";
import { type Json, without } from "../core/json.ts";
import { type Call, listings, ownRows, page, type Routes } from "./call.ts";
import { findShare, requireStatus } from "./lifecycle.ts";
import type { Snapshot } from "./state.ts";

const creation = v.object({ share_id: v.string(), name: text, description: text });

const find = ({ db, id, caller }: Call): Snapshot => required("Snapshot", db.snapshots, id, caller);
const view = ({ minor }: Call, row: Snapshot): Json => without(row, minor < 17 ? ["project_id", "user_id"] : []);

export const snapshotRoutes: Routes = {
  ...listings("snapshots", (call) => {
    const rows = ownRows(call, call.db.snapshots.all()).map((row) => view(call, row));
    return page(call, rows, ["name", "status", "share_id"]);
  }),
  "POST /snapshots"(call) {
    const { snapshots, store } = call.db;
    const given = parse(creation, call.body, "snapshot");
    const share = findShare(call, given.share_id);
    requireStatus(share, ["available"]);
    const { id: share_id, size, share_proto } = share;
    const row = snapshots.insert({ ...newOwned(call.caller, given), share_id, size, share_size: size, share_proto });
    store.later(
      () => snapshots.get(row.id)?.status === "creating" && snapshots.update(row.id, { status: "available" }),
    );
    return [202, { snapshot: view(call, row) }];
  },
  "GET /snapshots/:id": (call) => ({ snapshot: view(call, find(call)) }),
  "DELETE /snapshots/:id"(call) {
    call.db.snapshots.update(find(call).id, { status: "deleting" });
    call.db.store.later(() => call.db.snapshots.delete(call.id));
    return [202];
  },
};
