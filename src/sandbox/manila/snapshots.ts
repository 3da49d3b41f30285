import * as v from "valibot";
import { ownRows, parse, text } from "../cinder/requests.ts";
import { newOwned } from "../cinder/rows.ts";
import { required } from "../cinder/state.ts";
import { restRoutes } from "../core/collection.ts";
import { type Json, without } from "../core/json.ts";
import { type Call, MANILA, select, shortList } from "./call.ts";
import { findShare, requireStatus } from "./lifecycle.ts";
import type { Snapshot } from "./state.ts";
import { requireRoom, snapshotUse } from "./usage.ts";

const creation = v.object({ share_id: v.string(), name: text, description: text });
const changes = v.object({ display_name: text, display_description: text });

const find = ({ db, id, caller }: Call): Snapshot => required("Snapshot", db.snapshots, id, caller);
const view = ({ version }: Call, row: Snapshot): Json => without(row, version < 17 ? ["project_id", "user_id"] : []);

export const snapshotRoutes = restRoutes(MANILA, {
  path: "/snapshots",
  singular: "snapshot",
  createStatus: 202,
  find,
  view,
  present: shortList("id", "name"),
  list: (call) => select(call, ownRows(call, call.db.snapshots.all()), ["name", "status", "share_id"]),
  create(call) {
    const { snapshots, store } = call.db;
    const given = parse(creation, call.body, "snapshot");
    const share = findShare(call, given.share_id);
    requireStatus(share, ["available"]);
    const { id: share_id, size, share_proto } = share;
    requireRoom(call.db, call.caller.projectId, snapshotUse(size));
    const row = snapshots.insert({ ...newOwned(call.caller, given), share_id, size, share_size: size, share_proto });
    store.later(
      () => snapshots.get(row.id)?.status === "creating" && snapshots.update(row.id, { status: "available" }),
    );
    return row;
  },
  update: {
    parse: ({ body }) => parse(changes, body, "snapshot"),
    apply({ db }, row, { display_name: name = row.name, display_description: description = row.description }) {
      return db.snapshots.update(row.id, { name, description });
    },
  },
  remove({ db }, { id }) {
    db.snapshots.update(id, { status: "deleting" });
    db.store.later(() => db.snapshots.delete(id));
  },
});
