import * as v from "valibot";
import { restRoutes } from "../core/collection.ts";
import { notModelled } from "../core/errors.ts";
import { type Json, without } from "../core/json.ts";
import { COPY_FILTERS, deleteCopy, NOT_SHOWN, newCopy } from "./copies.ts";
import { type Call, CINDER, labels, ownRows, parse, select, text } from "./requests.ts";
import type { CopyRow } from "./rows.ts";
import { required } from "./state.ts";
import { requireBackupQuota } from "./usage.ts";

const flag = v.nullish(v.boolean());
const options = { incremental: flag, snapshot_id: text, container: text, availability_zone: text };
const creation = v.strictObject({ ...labels, ...options, volume_id: v.string(), force: flag });

function view({ version, caller }: Call, backup: CopyRow): Json {
  return {
    ...without(backup, version >= 43 ? NOT_SHOWN : [...NOT_SHOWN, "metadata"]),
    ...{ is_incremental: false, snapshot_id: null, container: null, availability_zone: null, fail_reason: null },
    ...(version >= 18 && caller.admin && { "os-backup-project-attr:project_id": backup.project_id }),
  };
}

export const backupRoutes = restRoutes(CINDER, {
  path: "/backups",
  singular: "backup",
  find: ({ db, id, caller }) => required("Backup", db.backups, id, caller),
  view,
  list: (call) => select(call, ownRows(call, call.db.backups.all()), COPY_FILTERS),
  create({ db, caller, body }) {
    const request = parse(creation, body, "backup");
    const [option] = Object.entries(request).find(([key, value]) => key in options && value) ?? [];
    if (option) throw notModelled(`A backup's ${option}`);
    const backup = newCopy(db, caller, request);
    requireBackupQuota(db, backup);
    db.backups.insert(backup);
    const { id } = backup;
    db.store.later(() => db.backups.get(id)?.status === "creating" && db.backups.update(id, { status: "available" }));
    return backup;
  },
  update: {
    parse: ({ body }) => parse(v.strictObject(labels), body, "backup"),
    apply: ({ db }, backup, { metadata, ...given }) =>
      db.backups.update(backup.id, { ...given, metadata: metadata ?? backup.metadata }),
  },
  remove: ({ db }, backup) => deleteCopy(db, "Backup", backup),
});
