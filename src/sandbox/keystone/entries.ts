// The routes that projects, users, groups and roles have in common.
import type * as v from "valibot";
import { parseBoolean } from "../core/checks.ts";
import { ApiError } from "../core/errors.ts";
import { dig, isObject, type Json, without } from "../core/json.ts";
import { type Test, tagTest } from "../core/listing.ts";
import type { RouteTable } from "../core/router.ts";
import { type Call, enforce, listReply, parseBody } from "./call.ts";
import { duplicate, invalid } from "./errors.ts";
import { type Entry, type Kind, newId } from "./state.ts";

type Given = Json & { name?: string | undefined };

export interface EntryType {
  kind: Kind;
  /** The body of a create or an update. */
  schema: v.GenericSchema<unknown, Given>;
  /** What a new entry has where the request says nothing. */
  defaults(call: Call, given: Given): Json & Pick<Entry, "domain_id">;
  /** Checks an entry before it is stored. `old` is undefined for a new one. */
  check?(call: Call, entry: Entry, old: Entry | undefined): void;
  checkRemoval?(call: Call, entry: Entry): void;
  /** The one entry that a member may read. */
  own?(call: Call): string;
  /** Whether a list with this query shows the entry, apart from the filters. */
  isListed?(entry: Entry, query: URLSearchParams): boolean;
}

const FILTERS = ["name", "domain_id", "parent_id", "enabled"];

export function entryView({ base }: Call, kind: string, entry: Entry): Json {
  return { ...without(entry, ["password"]), links: { self: `${base}/${kind}s/${entry.id}` } };
}

function filterTest(key: string, value: string): Test<Entry> | undefined {
  if (!FILTERS.includes(key))
    return tagTest(key, [value], ({ tags }, tag) => Array.isArray(tags) && tags.includes(tag));
  const wanted = key === "enabled" ? String(parseBoolean(value) !== false) : value.toLowerCase();
  return (entry) => !(key in entry) || String(entry[key]).toLowerCase() === wanted;
}

export function listEntries(call: Call, kind: string, rows: Entry[], view = entryView): Json {
  const tests = [...call.query].flatMap(([key, value]) => filterTest(key, value) ?? []);
  return listReply(call, `${kind}s`, rows, (entry) => view(call, kind, entry), tests);
}

/** Options are merged, and a null value removes one. */
function merged(entry: Entry, given: Given): Entry {
  const next = { ...entry, ...given, name: given.name ?? entry.name };
  if (isObject(entry.options) && isObject(given.options)) {
    const options = Object.entries({ ...entry.options, ...given.options });
    Object.assign(next, { options: Object.fromEntries(options.filter(([, value]) => value !== null)) });
  }
  return next;
}

function refuseIfImmutable(kind: Kind, entry: Entry): void {
  if (!dig(entry, "options", "immutable")) return;
  const message = `Unable to change immutable ${kind} resource: \`${entry.id}. Set resource option "immutable" to false first.`;
  throw new ApiError(403, "Forbidden", message);
}

export function entryRoutes(type: EntryType): RouteTable<Call> {
  const { kind, schema } = type;
  const path = `/${kind}s`;
  const save = (call: Call, entry: Entry, old?: Entry): Json => {
    if (entry.domain_id) call.db.find("domain", entry.domain_id);
    type.check?.(call, entry, old);
    const twin = call.db.named(kind, entry.name, entry.domain_id);
    if (twin && twin.id !== entry.id) throw duplicate(kind, `Duplicate entry found with name ${entry.name}`);
    const stored = entry.default_project_id === null ? (without(entry, ["default_project_id"]) as Entry) : entry;
    return { [kind]: entryView(call, kind, call.db.entries[kind].insert(stored)) };
  };
  return {
    [`GET ${path}`](call) {
      enforce(call, `list_${kind}s`);
      const name = call.query.get("name");
      const table = call.db.entries[kind];
      const rows = name ? table.by("name", name.toLowerCase()) : table.all();
      return listEntries(
        call,
        kind,
        rows.filter((entry) => type.isListed?.(entry, call.query) ?? true),
      );
    },
    [`GET ${path}/:id`](call) {
      enforce(call, `get_${kind}`, call.id === type.own?.(call));
      return { [kind]: entryView(call, kind, call.db.find(kind, call.id)) };
    },
    [`POST ${path}`](call) {
      enforce(call, `create_${kind}`);
      const given = parseBody(call, kind, schema);
      if (!given.name) throw invalid(`Invalid input for field/attribute ${kind}. 'name' is a required property`);
      const blank = { id: newId(), name: given.name, ...type.defaults(call, given) };
      return [201, save(call, merged(blank, without(given, ["id", "domain_id", "parent_id"])))];
    },
    [`PATCH ${path}/:id`](call) {
      enforce(call, `update_${kind}`);
      const given = parseBody(call, kind, schema);
      const old = call.db.find(kind, call.id);
      const entry = merged(old, given);
      if (entry.id !== old.id) throw invalid(`Cannot change ${kind} ID`);
      if (entry.domain_id !== old.domain_id) throw invalid("Cannot change Domain ID");
      if (dig(entry, "options", "immutable")) refuseIfImmutable(kind, old);
      return save(call, entry, old);
    },
    [`DELETE ${path}/:id`](call) {
      enforce(call, `delete_${kind}`);
      const entry = call.db.find(kind, call.id);
      refuseIfImmutable(kind, entry);
      type.checkRemoval?.(call, entry);
      call.db.remove(kind, entry.id);
      return 204;
    },
  };
}
