// An order is filled before its reply, as in a Barbican that has no queue.
import { generateKeyPairSync, randomBytes } from "node:crypto";
import * as v from "valibot";
import { notModelled } from "../core/errors.ts";
import { type Json, without } from "../core/json.ts";
import type { RouteTable } from "../core/router.ts";
import { ownRows, page } from "./listing.ts";
import { BINARY } from "./payloads.ts";
import { description } from "./secrets.ts";
import { badRequest, type Call, newEntity, notFound, type Order, parse } from "./state.ts";

type Wanted = v.InferOutput<typeof description>;

const SYMMETRIC = ["aes", "des", "3des", "desede", "hmacsha1", "hmacsha256", "hmacsha384", "hmacsha512"];

const creation = v.object({ type: v.picklist(["key", "asymmetric"]), meta: v.looseObject({}) });
const unsupported = (): Error => badRequest("Could not find an enabled crypto plugin that supports this key.");

function addSecret({ db, caller }: Call, wanted: Wanted, secret_type: string, bytes: Buffer): string {
  const payload = { type: BINARY, data: bytes.toString("base64") };
  return db.secrets.insert({ ...newEntity(caller), ...wanted, secret_type, payload, metadata: {} }).id;
}

function makeKey(call: Call, wanted: Wanted, algorithm: string, bits: number): string {
  const lengths = [64, 128, 192, 256, ...(wanted.mode?.toLowerCase() === "xts" ? [384, 512] : [])];
  if (!SYMMETRIC.includes(algorithm) || !lengths.includes(bits)) throw unsupported();
  return addSecret(call, wanted, "symmetric", randomBytes(bits / 8));
}

function makePair(call: Call, wanted: Wanted, algorithm: string, bits: number): string {
  if (algorithm === "dsa") throw notModelled("An order for a DSA key");
  if (algorithm !== "rsa" || ![1024, 2048, 4096].includes(bits)) throw unsupported();
  const { privateKey, publicKey } = generateKeyPairSync("rsa", {
    modulusLength: bits,
    privateKeyEncoding: { type: "pkcs8", format: "pem" },
    publicKeyEncoding: { type: "spki", format: "pem" },
  });
  const secrets = Object.entries({ private: privateKey, public: publicKey }).map(([type, pem]) => ({
    name: `${type}_key`,
    secret_id: addSecret(call, wanted, type, Buffer.from(pem)),
  }));
  return call.db.containers.insert({
    ...newEntity(call.caller),
    name: wanted.name,
    type: "rsa",
    secrets,
    consumers: [],
  }).id;
}

function create(call: Call): Order {
  const { type, meta: given } = parse(creation, call.body);
  const wanted = parse(description, given);
  const { name, algorithm, bit_length, expiration } = wanted;
  if (!algorithm || !bit_length) throw badRequest(`'algorithm' and 'bit_length' are required for a ${type} order`);
  if ("payload" in given) throw badRequest("'payload' not allowed for an order");
  if (type === "key" && (given.payload_content_type ?? BINARY) !== BINARY)
    throw badRequest(`Only '${BINARY}' supported`);
  const result = (type === "key" ? makeKey : makePair)(call, wanted, algorithm.toLowerCase(), bit_length);
  const meta = { ...given, name, expiration: expiration && `${expiration}.000000` };
  return call.db.orders.insert({ ...newEntity(call.caller), type, meta, result });
}

function view({ db }: Call, row: Order): Json {
  const kind = row.type === "key" ? "secret" : "container";
  return {
    ...without(row, ["id", "project_id", "acl", "result"]),
    sub_status: "Unknown",
    sub_status_message: "Unknown",
    [`${kind}_ref`]: db.ref(`${kind}s`, row.result),
    order_ref: db.ref("orders", row.id),
  };
}

function find({ db, id, caller }: Call): Order {
  const row = db.orders.get(id);
  if (row?.project_id !== caller.projectId) throw notFound("Order not found.");
  return row;
}

export const orderRoutes: RouteTable<Call> = {
  "GET /orders": (call) => page(call, "orders", ownRows(call, call.db.orders.all()), (row) => view(call, row)),
  "POST /orders": (call) => [202, { order_ref: call.db.ref("orders", create(call).id) }],
  "GET /orders/:id": (call) => view(call, find(call)),
  "DELETE /orders/:id"(call) {
    call.db.orders.delete(find(call).id);
    return 204;
  },
};
