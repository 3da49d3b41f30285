import { isDeepStrictEqual } from "node:util";
import * as v from "valibot";
import { ApiError } from "../core/errors.ts";
import { type Json, without } from "../core/json.ts";
import type { RouteTable } from "../core/router.ts";
import { aclRoutes, permitted, type Use } from "./access.ts";
import { isLike, nameFilter, ownRows, page } from "./listing.ts";
import { liveSecret, shortText } from "./secrets.ts";
import { badRequest, type Call, type Container, newEntity, notFound, parse } from "./state.ts";

type Member = Container["secrets"][number];

/** The names that a container of each type must hold, and those that it may also hold. */
const NAMES: Readonly<Record<string, { required: string[]; optional: string[] }>> = {
  rsa: { required: ["public_key", "private_key"], optional: ["private_key_passphrase"] },
  certificate: { required: ["certificate"], optional: ["private_key", "private_key_passphrase", "intermediates"] },
};

const reference = v.object({ name: shortText, secret_ref: v.pipe(v.string(), v.nonEmpty()) });
const creation = v.object({
  name: shortText,
  type: v.picklist(["generic", ...Object.keys(NAMES)]),
  secret_refs: v.optional(v.array(reference), []),
});
const consumer = v.object({ name: v.string(), URL: v.string() });

function find({ db, id, caller }: Call, use: Use): Container {
  const row = db.containers.get(id);
  if (!row) throw notFound("Secrets container not found.");
  return permitted(caller, row, use);
}

function view({ db }: Call, row: Container): Json {
  return {
    ...without(row, ["id", "project_id", "acl", "secrets", "removed"]),
    secret_refs: row.secrets.map(({ name, secret_id }) => ({ name, secret_ref: db.ref("secrets", secret_id) })),
    container_ref: db.ref("containers", row.id),
  };
}

function memberOf({ db, caller }: Call, { name, secret_ref }: v.InferOutput<typeof reference>): Member {
  const secret = liveSecret(db, secret_ref.replace(/\/$/, "").split("/").at(-1) ?? "");
  if (secret?.project_id !== caller.projectId) throw notFound(`Secret provided for '${name}' doesn't exist.`);
  return { name, secret_id: secret.id };
}

function checkNames(type: string, names: string[]): void {
  if (new Set(names).size < names.length) throw badRequest("Duplicate reference names are not allowed");
  const rule = NAMES[type];
  if (!rule || names.length === 0) return;
  const allowed = [...rule.required, ...rule.optional];
  if (!names.every((name) => allowed.includes(name)) || !rule.required.every((name) => names.includes(name)))
    throw badRequest(
      `A container of type ${type} needs ${rule.required.join(", ")}, and takes only ${allowed.join(", ")}`,
    );
}

function create(call: Call): Container {
  const { secret_refs, ...values } = parse(creation, call.body);
  checkNames(
    values.type,
    secret_refs.map(({ name }) => name ?? ""),
  );
  if (secret_refs.some(({ secret_ref }) => !secret_ref.startsWith(call.db.ref())))
    throw badRequest("Secret_ref does not match the configured hostname, please try again");
  const secrets = secret_refs.map((each) => memberOf(call, each));
  if (new Set(secrets.map(({ secret_id }) => secret_id)).size < secrets.length)
    throw badRequest("Duplicate secret ids are not allowed");
  return call.db.containers.insert({ ...newEntity(call.caller), ...values, secrets, consumers: [] });
}

/** The secret that a request adds or removes, and the container's other secrets. */
function membership(call: Call): { member: Member; others: Member[]; isHeld: boolean } {
  const { type, secrets } = find(call, "change");
  if (type !== "generic") throw badRequest("Only 'generic' containers can be modified.");
  const member = memberOf(call, parse(reference, call.body));
  const others = secrets.filter((each) => !isDeepStrictEqual(each, member));
  return { member, others, isHeld: others.length < secrets.length };
}

function setConsumer(call: Call, isAdded: boolean): Json {
  const { id, consumers } = find(call, "read");
  const given = parse(consumer, call.body);
  const others = consumers.filter(({ name, URL }) => name !== given.name || URL !== given.URL);
  if (!isAdded && others.length === consumers.length) throw notFound("Consumer not found.");
  return view(call, call.db.containers.update(id, { consumers: isAdded ? [...others, given] : others }));
}

export const containerRoutes: RouteTable<Call> = {
  "GET /containers"(call) {
    const rows = ownRows(call, call.db.containers.all()).filter(
      ({ name, type }) => isLike(name, nameFilter(call)) && isLike(type, call.query.get("type")),
    );
    return page(call, "containers", rows, (row) => view(call, row));
  },
  "POST /containers": (call) => [201, { container_ref: call.db.ref("containers", create(call).id) }],
  "GET /containers/:id": (call) => view(call, find(call, "read")),
  "DELETE /containers/:id"(call) {
    call.db.containers.delete(find(call, "change").id);
    return 204;
  },
  "POST /containers/:id/secrets"(call) {
    const { member, others, isHeld } = membership(call);
    if (isHeld)
      throw new ApiError(
        409,
        "Conflict",
        "Conflict. A secret with that name and ID is already stored in this container.",
      );
    if (member.name !== null && find(call, "change").removed?.some((each) => isDeepStrictEqual(each, member)))
      throw new ApiError(
        500,
        "ServerError",
        "Container Secret creation failure seen - please contact site administrator.",
      );
    call.db.containers.update(call.id, { secrets: [...others, member] });
    return [201, { container_ref: call.db.ref("containers", call.id) }];
  },
  "DELETE /containers/:id/secrets"(call) {
    const { member, others, isHeld } = membership(call);
    if (!isHeld) throw notFound("Secret provided is not in the container");
    call.db.containers.update(call.id, { secrets: others, removed: [...(find(call, "change").removed ?? []), member] });
    return 204;
  },
  "POST /containers/:id/consumers": (call) => setConsumer(call, true),
  "DELETE /containers/:id/consumers": (call) => setConsumer(call, false),
  ...aclRoutes("containers", find),
};
