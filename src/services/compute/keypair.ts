import * as v from "valibot";
import type { Cloud } from "../../cloud/cloud.ts";
import { CloudError, unlessGone } from "../../cloud/errors.ts";
import { exactlyOnce } from "../../cloud/recovery/exactly-once.ts";
import type { RestClient } from "../../cloud/rest/client.ts";
import { type Body, toRow, unwrap } from "../../cloud/rest/collection.ts";
import { apiVersion } from "../../kit/features.ts";
import { describeFilter, onlyMatch } from "../../kit/search.ts";
import { valueSpecs } from "../../kit/value-specs.ts";
import { dataSource, resource } from "../../schema/definition.ts";
import { string } from "../../schema/field.ts";
import { privateEntry } from "../../schema/private-state.ts";
import type { UsageOp, Use } from "../../schema/usage.ts";
import { NOT_READ } from "../../schema/values.ts";
import { type Keypair, keypairs, listPairs } from "./key-pair-api.ts";
import { generateSshKey } from "./ssh-key.ts";
import { quotas } from "./usage.ts";

/** Only from Nova 2.92 on may a name hold these. */
const hasDotOrAt = (name: string): boolean => /[.@]/.test(name);

const OPENSSH_KEY = /^[a-z][\w@.-]+[ \t]+[A-Za-z0-9+/]+=*(\s|$)/;

/** `user_id` stays empty unless it is configured, so that each user of a shared state reaches a key of their own. */
const owner = privateEntry("owner", v.string());

/** Without what an editor adds: a byte order mark, carriage returns and a final newline. */
const bareKey = (text: string): string => text.trim().replaceAll("\r\n", "\n");

/** A .pub file ends with a newline. Nova keeps it, and upstream would replace a pair that came back without. */
const keyToSend = (text: string): string => bareKey(text) + (text.endsWith("\n") ? "\n" : "");

/** It never quotes the text, which may be a private key given by mistake. */
function keyProblem(text: string): string | undefined {
  if (/PRIVATE KEY-----|^PuTTY-User-Key-File/.test(text)) return "holds a private key. Give the .pub file instead";
  if (text.startsWith("---- BEGIN SSH2")) return "is in SSH2 format. Convert it with ssh-keygen -i";
  if (OPENSSH_KEY.test(text) || text.startsWith("-----BEGIN CERTIFICATE")) return undefined;
  return 'must be the text of an OpenSSH public key, such as "ssh-ed25519 AAAA..."';
}

async function fetchKeypair(
  cloud: RestClient,
  name: string,
  user_id: string | undefined,
): Promise<Keypair | undefined> {
  const reply = await unlessGone(cloud.call(keypairs, [name], { query: { user_id } }));
  return reply && toRow(keypairs, unwrap(keypairs, reply.body));
}

/** Fails unless the login's user has this key pair. */
export async function requireKeypair(cloud: RestClient, name: string): Promise<void> {
  const rows = (await listPairs(cloud, undefined)).map(({ name: id }) => ({ id }));
  await onlyMatch(
    keypairs.name,
    rows.filter(({ id }) => id === name),
    { name },
    async () => rows,
  );
}

/** Gives the private key of a pair that was generated, here or by Nova. */
async function createPair(cloud: Cloud, asked: Body): Promise<{ id: string; private_key: unknown }> {
  const name = String(asked.name);
  const user_id = typeof asked.user_id === "string" ? asked.user_id : undefined;
  // Only Nova can make an X.509 certificate for the user.
  const generated = asked.public_key || asked.type === "x509" ? undefined : await generateSshKey();
  const body = { ...asked, ...(generated && { public_key: generated.public_key }) };
  const { id, object } = await cloud.create(keypairs, body, {
    microversion: body.public_key && hasDotOrAt(name) ? "2.92" : undefined,
    async rows(through) {
      const isListed = (await listPairs(through, user_id)).some((pair) => pair.name === name);
      const row = isListed && (await fetchKeypair(through, name, user_id));
      return row ? [row] : [];
    },
    ...(generated && { proves: (_, row) => row.public_key === generated.public_key, publicPart: generated.public_key }),
  });
  return { id, private_key: generated?.private_key ?? object.private_key };
}

/** Its id is a name, which somebody else may take between a delete whose reply is lost and its repeat. */
function deletePair(
  cloud: RestClient,
  name: string,
  user_id: string | undefined,
  held: string | undefined,
): Promise<void> {
  return exactlyOnce(cloud, {
    send: () => cloud.delete(keypairs, name, { query: { user_id }, repeatable: false }),
    async tookEffect() {
      const row = await fetchKeypair(cloud, name, user_id);
      return !row || (held !== undefined && row.fingerprint !== held);
    },
  });
}

const name = string("Its name, which is unique among one user's key pairs.").required();
const fingerprint = string("The public key's fingerprint.").computed();
const userId = string("The user who owns it, by default the one who is logged in. Naming another needs admin.").auto();

/** The limit is each user's own, and only the login's key pairs are counted. */
async function countKeyPair({ cloud, values: { user_id } }: UsageOp): Promise<(Use | string)[]> {
  const isOwn = !user_id || user_id === (await cloud.connection.identity()).userId;
  return [isOwn ? { quota: quotas.keyPairs, amount: 1 } : "it is another user's"];
}

export const keypair = resource("openstack_compute_keypair_v2", {
  doc: "An SSH public key for Nova to put on new servers.",
  usage: [{ count: countKeyPair }],
  fields: {
    name: name.needs(apiVersion("compute", "2.92"), hasDotOrAt).forceNew(),
    public_key: string("An OpenSSH public key. Line endings mean nothing. Without it, a pair is generated.")
      .canonical(bareKey)
      .auto()
      .forceNew(),
    private_key: string("The private key of a generated pair. The state holds the only copy, unencrypted.")
      .computed()
      .sensitive(),
    fingerprint,
    user_id: userId.forceNew(),
    ...valueSpecs.fields,
  },
  rules: { public_key: ({ public_key }) => public_key !== undefined && keyProblem(bareKey(public_key)) },
  identity: {
    format: "[<user id>/]<name>",
    of: (name, { user_id }) => (user_id ? `${user_id}/${name}` : name),
    ofState: ({ id, user_id }, login) => `${user_id || login.userId}/${id}`,
    parse(text) {
      const [, user_id, id] = /^(?:([^/]+)\/)?([^/]+)$/.exec(text) ?? [];
      return id === undefined ? undefined : { id, known: { user_id } };
    },
  },
  keys: { by: [["name"]], parent: "user_id" },
  async *list({ cloud, parent: user_id }) {
    for (const { name, fingerprint } of await listPairs(cloud, user_id)) {
      yield { id: name, importId: user_id && `${user_id}/${name}`, values: { name, fingerprint, user_id } };
    }
  },
  plan(draft) {
    const { prior, config, privateState } = draft;
    if (prior && !prior.user_id && config.user_id === owner.get(privateState)) draft.keep("user_id");
  },
  async create(op) {
    const { name, user_id } = op.want;
    const public_key = op.want.public_key && keyToSend(op.want.public_key);
    const body = { name, public_key, user_id, ...(await valueSpecs.createBody?.(op)) };
    const { id, private_key } = await createPair(op.cloud, body);
    if (typeof private_key === "string") op.record({ private_key });
    op.record({ user_id: body.user_id });
    return id;
  },
  async read({ cloud, id, known, privateState, warn }) {
    const row = await fetchKeypair(cloud, id, known.user_id);
    if (!row) return undefined;
    if (row.user_id) owner.set(privateState, row.user_id);
    if (known.private_key && known.fingerprint && known.fingerprint !== row.fingerprint) {
      warn(`The key pair ${JSON.stringify(id)} now holds another public key, which private_key does not match.`);
    }
    const { public_key, fingerprint } = row;
    return {
      name: row.id,
      public_key,
      fingerprint,
      user_id: known.user_id,
      private_key: NOT_READ,
      value_specs: NOT_READ,
    };
  },
  delete: ({ cloud, id, prior }) => deletePair(cloud, id, prior.user_id, prior.fingerprint),
});

export const keypairLookup = dataSource("openstack_compute_keypair_v2", {
  doc: "Finds one key pair by its name.",
  fields: { name, user_id: userId, public_key: string("Its public key.").computed(), fingerprint },
  async read({ cloud, want }) {
    const row = await fetchKeypair(cloud, want.name, want.user_id);
    if (row) {
      const { id, user_id, public_key, fingerprint } = row;
      return { id, name: id, user_id, public_key, fingerprint };
    }
    const user_id = want.user_id ?? (await cloud.connection.identity(cloud.deadline.signal)).userId;
    const filter = describeFilter({ name: want.name, user_id });
    throw new CloudError(`No key pair matches ${filter}. A key pair belongs to a user, not to a project.`);
  },
});
