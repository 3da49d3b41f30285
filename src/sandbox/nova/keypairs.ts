import { createHash, generateKeyPairSync, X509Certificate } from "node:crypto";
import { ApiError, notModelled } from "../core/errors.ts";
import type { Json } from "../core/json.ts";
import type { Seed } from "../core/seed.ts";
import { now } from "../core/time.ts";
import { DEMO_USER } from "../keystone/directory.ts";
import { type Call, from, type Routes, requireAdmin, unwrap } from "./call.ts";
import * as check from "./checks.ts";
import { refusal } from "./errors.ts";
import type { Keypair, NovaState } from "./state.ts";
import { requireKeypairQuota } from "./usage.ts";

const creation = check.shape(
  { name: check.name },
  {
    public_key: check.anyText,
    type: check.since(2, check.oneOf("ssh", "x509")),
    user_id: check.since(10, check.text),
  },
);

function sshField(bytes: Buffer): Buffer {
  const length = Buffer.alloc(4);
  length.writeUInt32BE(bytes.length);
  return Buffer.concat([length, bytes]);
}

function generate(): { public_key: string; private_key: string } {
  const { publicKey, privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const { e = "", n = "" } = publicKey.export({ format: "jwk" });
  // The leading zero keeps the modulus positive.
  const modulus = Buffer.concat([Buffer.of(0), Buffer.from(n, "base64url")]);
  const blob = Buffer.concat([Buffer.from("ssh-rsa"), Buffer.from(e, "base64url"), modulus].map(sshField));
  return {
    public_key: `ssh-rsa ${blob.toString("base64")} Generated-by-Nova`,
    private_key: String(privateKey.export({ format: "pem", type: "pkcs1" })),
  };
}

function sshFingerprint(publicKey: string): string {
  const [kind = "", encoded = ""] = publicKey.split(/\s+/);
  const blob = Buffer.from(encoded, "base64");
  let end = 0;
  while (end < blob.length) end += 4 + blob.readUInt32BE(end);
  const header = sshField(Buffer.from(kind));
  if (end !== blob.length || end <= header.length || blob.indexOf(header) !== 0) throw new Error("not an SSH key");
  return createHash("md5")
    .update(blob)
    .digest("hex")
    .replace(/..(?!$)/g, "$&:");
}

function fingerprint(type: string, publicKey: string): string {
  try {
    return type === "ssh" ? sshFingerprint(publicKey) : new X509Certificate(publicKey).fingerprint.toLowerCase();
  } catch {
    throw refusal(400, "Keypair data is invalid: failed to generate fingerprint");
  }
}

function userFor(call: Call, verb: string, given = call.query.get("user_id")): string {
  const user = (call.version >= 10 && given) || call.caller.userId;
  if (user !== call.caller.userId) requireAdmin(call, `os-keypairs:${verb}`);
  return user;
}

function find(call: Call, verb: string): Keypair {
  const user = userFor(call, verb);
  const pair = call.db.keypairs.get(`${user} ${call.id}`);
  if (!pair) throw refusal(404, `Keypair ${call.id} not found for user ${user}`);
  return pair;
}

function brief(call: Call, { name, public_key, fingerprint, type }: Keypair): Json {
  return { name, public_key, fingerprint, ...from(call, 2, { type }) };
}

function addKeypair(db: NovaState, given: Pick<Keypair, "name" | "type" | "user_id" | "public_key">): Keypair {
  const { name, type, user_id, public_key } = given;
  const row = { ...given, id: `${user_id} ${name}`, fingerprint: fingerprint(type, public_key) };
  if (db.keypairs.get(row.id)) throw refusal(409, `Key pair '${name}' already exists.`);
  const serial = (db.serials.get("keypair") ?? 0) + 1;
  db.serials.set("keypair", serial);
  return db.keypairs.insert({ ...row, serial, created_at: now().replace("Z", ".000000") });
}

export function seedKeypairs(db: NovaState, pairs: Seed["key_pairs"]): void {
  for (const { name, public_key = generate().public_key } of pairs) {
    try {
      addKeypair(db, { name, type: "ssh", user_id: DEMO_USER.id, public_key });
    } catch (error) {
      throw error instanceof ApiError ? new Error(`Cannot seed the key pair "${name}". ${error.message}`) : error;
    }
  }
}

export function checkKeyName({ db, caller }: Call, name: string | null | undefined): void {
  if (name && !db.keypairs.get(`${caller.userId} ${name}`)) throw refusal(400, "Invalid key_name provided.");
}

export const keypairs: Routes = {
  "GET /os-keypairs": (call) => ({
    keypairs: call.db.keypairs
      .by("user_id", userFor(call, "index"))
      .sort((a, b) => a.name.localeCompare(b.name))
      .map((pair) => ({ keypair: brief(call, pair) })),
  }),
  "GET /os-keypairs/:id"(call) {
    const pair = find(call, "show");
    const history = { created_at: pair.created_at, updated_at: null, deleted_at: null, deleted: false };
    return { keypair: { ...brief(call, pair), id: pair.serial, user_id: pair.user_id, ...history } };
  },
  "POST /os-keypairs"(call) {
    const { db, version } = call;
    const { name, type = "ssh", ...given } = unwrap(call, "keypair", creation);
    const user_id = userFor(call, "create", given.user_id ?? null);
    if (!(version >= 92 ? /^[\w @.-]+$/ : /^[\w -]+$/).test(name)) {
      throw refusal(400, "Keypair data is invalid: Keypair name contains unsafe characters");
    }
    if (given.public_key === undefined) {
      if (version >= 92)
        throw refusal(400, "Invalid input for field/attribute keypair. 'public_key' is a required property");
      if (type === "x509") throw notModelled("Generating an x509 key pair");
    }
    requireKeypairQuota(call, user_id);
    const { public_key, ...secret } = given.public_key === undefined ? generate() : { public_key: given.public_key };
    const pair = addKeypair(db, { name, type, user_id, public_key });
    return [version >= 2 ? 201 : 200, { keypair: { ...brief(call, pair), user_id, ...secret } }];
  },
  "DELETE /os-keypairs/:id"(call) {
    call.db.keypairs.delete(find(call, "delete").id);
    return call.version >= 2 ? 204 : 202;
  },
};
