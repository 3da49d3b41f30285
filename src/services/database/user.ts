import type { Cloud } from "../../cloud/cloud.ts";
import { ConflictError, unlessGone } from "../../cloud/errors.ts";
import type { RestClient } from "../../cloud/rest/client.ts";
import { under } from "../../cloud/rest/collection.ts";
import { createLink } from "../../kit/links.ts";
import { without } from "../../kit/members.ts";
import { rowsByParent } from "../../kit/rest-listing.ts";
import { writeOnlySecret } from "../../kit/write-only.ts";
import { resource } from "../../schema/definition.ts";
import { ref, string } from "../../schema/field.ts";
import { NOT_READ } from "../../schema/values.ts";
import { instances, named, type User, userPath, users } from "./api.ts";

export const userHost = string("The host that they may connect from. By default it is any.").canonical((host) =>
  host === "%" ? "" : host,
);

export function setPassword(
  cloud: Cloud,
  instance: string,
  name: string,
  host: string | undefined,
  password: string | undefined,
): Promise<unknown> {
  return cloud.call(under(users, instance), [], { method: "PUT", body: { users: [{ name, host, password }] } });
}

/** The id is `<instance>/<name>`, so two users of one name differ only in their `host`. */
function partsOf(id: string): [instance: string, name: string] {
  const slash = id.indexOf("/");
  return [id.slice(0, slash), id.slice(slash + 1)];
}

async function find(cloud: RestClient, id: string, host = "%"): Promise<User | undefined> {
  const [instance, name] = partsOf(id);
  const all = await unlessGone(cloud.list(under(users, instance)));
  return all?.find((user) => user.id === `${name}@${host}`);
}

const importId = (id: string, host: unknown): string =>
  host && host !== "%" ? `${id}@${host}` : id.includes("@") ? `${id}@%` : id;

export const user = resource("openstack_db_user_v1", {
  doc: "A user of the databases in an instance.",
  fields: {
    instance_id: ref(instances, "The instance.").required().forceNew(),
    name: string("Their name.").required().forceNew(),
    host: userHost.forceNew().whenEmpty({ stored: "null" }),
    password: string("Their password, which the state holds unencrypted. The first apply after an import sets it.")
      .sensitive()
      .whenEmpty({ stored: "null" })
      .forceNewUpstream(),
    ...writeOnlySecret("password", "Their password, kept out of plans and state."),
    databases: string("The databases that they may use.").set().whenEmpty({ zero: "clears" }).auto(),
  },
  rules: { password: ({ password, password_wo }) => !password && !password_wo && "or password_wo is required" },
  timeouts: { create: "10m", delete: "10m" },
  identity: {
    format: "<instance id>/<name>[@<host>]",
    parse(text) {
      const [, instance_id, name, host] = /^([^/]+)\/(.+?)(?:@([^@]+))?$/.exec(text) ?? [];
      return name
        ? { id: `${instance_id}/${name}`, known: { instance_id, host: host === "%" ? undefined : host } }
        : undefined;
    },
    of: (id, { host }) => importId(id, host),
    ofState: ({ id, host }) => importId(id, host),
  },
  keys: { by: [["instance_id", "name"]], also: ["host"], parent: "instance_id" },
  async *list(op) {
    for (const [instance_id, rows] of await rowsByParent(op, instances, (id) => under(users, id))) {
      for (const row of rows) {
        const id = `${instance_id}/${row.name}`;
        yield { id, importId: importId(id, row.host), values: { instance_id, name: row.name, host: row.host }, row };
      }
    }
  },
  async create({ cloud, want: { instance_id, name, host, databases, password, password_wo } }) {
    const id = `${instance_id}/${name}`;
    const exists = async (through: RestClient): Promise<boolean> => (await find(through, id, host)) !== undefined;
    if (await exists(cloud)) {
      throw new ConflictError(`The user exists already. To manage it, import ${importId(id, host)}`);
    }
    const body = { users: [{ name, host, password: password ?? password_wo, databases: named(databases) }] };
    const send = (): Promise<unknown> => cloud.call(under(users, instance_id), [], { method: "POST", body });
    await createLink(cloud, { name: users.name, service: "database", id, ends: [instance_id], send, exists });
    return id;
  },
  async finish({ cloud, id, want }) {
    await cloud.deadline.until(`the database user ${id} to be created`, () => find(cloud, id, want.host));
  },
  async read({ cloud, id, known }) {
    const found = await find(cloud, id, known.host);
    return (
      found && {
        instance_id: partsOf(id)[0],
        name: found.name,
        host: known.host,
        password: known.password,
        password_wo: NOT_READ,
        password_wo_version: known.password_wo_version,
        databases: found.databases.map(({ name }) => name),
      }
    );
  },
  async update({ cloud, want, prior, changed }) {
    const { instance_id, name, host } = prior;
    if (changed("password", "password_wo_version")) {
      await setPassword(cloud, instance_id, name, host, want.password ?? want.password_wo);
    }
    if (!changed("databases")) return;
    const [collection, path] = [under(users, instance_id), [userPath(name, host), "databases"]];
    const added = named(without(want.databases, prior.databases));
    if (added.length > 0) await cloud.call(collection, path, { method: "PUT", body: { databases: added } });
    for (const database of without(prior.databases, want.databases)) {
      await unlessGone(cloud.call(collection, [...path, `${database}.json`], { method: "DELETE" }));
    }
  },
  async delete({ cloud, id, prior: { host } }) {
    const [instance, name] = partsOf(id);
    if (!(await find(cloud, id, host))) return;
    await cloud.delete(under(users, instance), userPath(name, host));
    await cloud.deadline.until(
      `the database user ${id} to be deleted`,
      async () => !(await find(cloud, id, host)) || undefined,
    );
  },
});
