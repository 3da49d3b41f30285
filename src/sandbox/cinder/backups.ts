import * as v from "valibot";
import { restRoutes } from "../core/collection.ts";
import { without } from "../core/json.ts";
import { COPY_FILTERS, deleteCopy, NOT_SHOWN, newCopy } from "./copies.ts";
import { CINDER, labels, ownRows, parse, select } from "./requests.ts";
import { required } from "./state.ts";

const creation = v.strictObject({ ...labels, volume_id: v.string(), force: v.nullish(v.boolean()) });

export const backupRoutes = restRoutes(CINDER, {
  path: "/backups",
  singular: "backup",
  find: ({ db, id, caller }) => required("Backup", db.backups, id, caller),
  view: (_, backup) => without(backup, NOT_SHOWN),
  list: (call) => select(call, ownRows(call, call.db.backups.all()), COPY_FILTERS),
  create({ db, caller, body }) {
    const backup = db.backups.insert(newCopy(db, caller, parse(creation, body, "backup")));
    const { id } = backup;
    db.store.later(() => db.backups.get(id)?.status === "creating" && db.backups.update(id, { status: "available" }));
    return backup;
  },
  remove: ({ db }, backup) => deleteCopy(db, "Backup", backup),
});
