import * as v from "valibot";
import { ApiError, unauthorized } from "../core/errors.ts";
import { type Json, without } from "../core/json.ts";
import type { ByteCall, RouteTable } from "../core/router.ts";
import { aclRoutes, permitted, type Use } from "./access.ts";
import { isLike, nameFilter, ownRows, page } from "./listing.ts";
import { BINARY, isPayloadType, payloadOf, payloadReply } from "./payloads.ts";
import {
  type BarbicanState,
  badRequest,
  type Call,
  newEntity,
  notFound,
  now,
  parse,
  parseTime,
  type Secret,
  timeText,
} from "./state.ts";

const TYPES = ["symmetric", "passphrase", "private", "public", "certificate", "opaque"];
const TIME_KEYS = ["created", "updated", "expiration"] as const;
const SORT_KEYS = [...TIME_KEYS, "algorithm", "bit_length", "mode", "name", "secret_type", "status"] as const;

export const shortText = v.nullish(v.pipe(v.string(), v.maxLength(255), v.trim()), null);

/** What a secret and an order's `meta` both state. */
export const description = v.object({
  name: shortText,
  algorithm: shortText,
  mode: shortText,
  bit_length: v.nullish(v.pipe(v.number(), v.integer(), v.minValue(1), v.maxValue(32_767)), null),
  expiration: v.pipe(
    shortText,
    v.check((text) => !text || parseTime(text) > Date.now()),
    v.transform((text) => (text ? timeText(parseTime(text)) : null)),
  ),
});
const creation = v.object({
  ...description.entries,
  secret_type: v.optional(v.picklist(TYPES), "opaque"),
  payload: v.optional(v.string()),
  payload_content_type: shortText,
  payload_content_encoding: shortText,
});

const hasExpired = ({ expiration }: Secret): boolean => expiration !== null && parseTime(expiration) <= Date.now();

export function liveSecret(db: BarbicanState, id: string): Secret | undefined {
  const row = db.secrets.get(id);
  return row && !hasExpired(row) ? row : undefined;
}

export function findSecret({ db, id, caller }: Pick<Call, "db" | "id" | "caller">, use: Use, isExempt = false): Secret {
  const row = liveSecret(db, id);
  if (!row) throw notFound("Secret not found.");
  return isExempt ? row : permitted(caller, row, use);
}

function view({ db }: Call, row: Secret): Json {
  return {
    ...without(row, ["id", "project_id", "acl", "payload", "metadata"]),
    ...(row.payload && { content_types: { default: row.payload.type } }),
    secret_ref: db.ref("secrets", row.id),
  };
}

function create({ db, body, caller }: Call): Secret {
  const {
    payload: text,
    payload_content_type: type,
    payload_content_encoding: encoding,
    ...values
  } = parse(creation, body);
  if (text === undefined && type) throw badRequest("payload must be provided when payload_content_type is specified");
  if (text !== undefined && !type)
    throw badRequest("If 'payload' is supplied, 'payload_content_type' must also be supplied.");
  if (type === BINARY && !encoding) throw badRequest("payload_content_encoding is not one of base64");
  const payload = text !== undefined && type ? payloadOf(Buffer.from(text.trim()), type, encoding) : null;
  return db.secrets.insert({ ...newEntity(caller), ...values, name: values.name || null, payload, metadata: {} });
}

/** `filter` is a list such as `gt:TIME,lte:TIME`. A time alone must be equal. */
function timeTest(filter: string): (held: string | null) => boolean {
  const tests = filter.split(",").map((part) => {
    const [, operator = "e", text = ""] = /^(?:(gte?|lte?):)?(.*)$/.exec(part) ?? [];
    const time = parseTime(text);
    if (Number.isNaN(time)) throw badRequest("URI provided invalid query string parameters.");
    return (held: number): boolean =>
      held === time ? operator.endsWith("e") : operator[0] === (held > time ? "g" : "l");
  });
  return (held) => held !== null && tests.every((test) => test(parseTime(held)));
}

function sorted(rows: Secret[], order: string | null): Secret[] {
  return (order?.split(",") ?? []).reduceRight((sorting, part) => {
    const [name, direction = "asc"] = part.split(":");
    const key = SORT_KEYS.find((each) => each === name);
    if (!key || !["asc", "desc"].includes(direction)) throw badRequest("URI provided invalid query string parameters.");
    const compare = (a: Secret, b: Secret): number =>
      String(a[key] ?? "").localeCompare(String(b[key] ?? ""), "en", { numeric: key === "bit_length" });
    return sorting.toSorted((a, b) => (direction === "asc" ? compare(a, b) : compare(b, a)));
  }, rows);
}

function list(call: Call): Json {
  const { db, query, caller } = call;
  const all = db.secrets.all().filter((row) => !hasExpired(row));
  const byAcl = query.get("acl_only")?.toLowerCase() === "true";
  const times = TIME_KEYS.flatMap((key) => (query.get(key) ? { key, test: timeTest(query.get(key) ?? "") } : []));
  const [bits, type] = [Number(query.get("bits")), query.get("secret_type")];
  const rows = (byAcl ? all.filter(({ acl }) => acl?.users.includes(caller.userId)) : ownRows(call, all)).filter(
    (row) =>
      isLike(row.name, nameFilter(call)) &&
      isLike(row.algorithm, query.get("alg")) &&
      isLike(row.mode, query.get("mode")) &&
      (!bits || row.bit_length === bits) &&
      (!type || row.secret_type === type) &&
      times.every(({ key, test }) => test(row[key])),
  );
  return page(call, "secrets", sorted(rows, query.get("sort")), (row) => view(call, row));
}

export const secretRoutes: RouteTable<Call> = {
  "GET /secrets": list,
  "POST /secrets": (call) => [201, { secret_ref: call.db.ref("secrets", create(call).id) }],
  // An administrator may see and delete any project's secret, but not read its payload.
  "GET /secrets/:id": (call) => view(call, findSecret(call, "read", call.caller.admin)),
  "GET /secrets/:id/payload": (call) => payloadReply(findSecret(call, "read"), call.header("accept")),
  "DELETE /secrets/:id"(call) {
    const { db, id } = call;
    db.secrets.delete(findSecret(call, "change", call.caller.admin).id);
    for (const container of db.containers.all()) {
      const secrets = container.secrets.filter(({ secret_id }) => secret_id !== id);
      if (secrets.length < container.secrets.length) db.containers.update(container.id, { secrets });
    }
    return 204;
  },
  ...aclRoutes("secrets", findSecret),
};

/** The payload of a secret that was made without one. */
export const uploadRoutes: RouteTable<ByteCall & { db: BarbicanState }> = {
  "PUT /secrets/:id"({ db, id, caller, headers, bytes }) {
    if (!caller) throw unauthorized();
    const row = findSecret({ db, id, caller }, "change");
    const type = headers["content-type"] ?? "";
    if (!isPayloadType(type))
      throw new ApiError(415, "UnsupportedMediaType", `Content-Type of '${type}' is not supported for PUT.`);
    if (row.payload) throw new ApiError(409, "Conflict", "Secret already has data, cannot modify it.");
    db.secrets.update(id, { payload: payloadOf(bytes, type, headers["content-encoding"]), updated: now() });
    return 204;
  },
};
