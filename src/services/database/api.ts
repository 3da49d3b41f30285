import * as v from "valibot";
import type { ApiError } from "../../cloud/errors.ts";
import { tokenIn } from "../../cloud/recovery/token.ts";
import { type Body, type Collection, childOf, type Row } from "../../cloud/rest/collection.ts";
import { anyObject, maybeText, row } from "../../cloud/rest/shapes.ts";

function trove<R extends Row, Name extends string>(
  name: Name,
  envelope: string,
  shape: v.GenericSchema<unknown, R>,
): Collection<R, Name> {
  return {
    name,
    service: "database",
    path: [`${envelope}s`],
    envelope,
    listEnvelope: `${envelope}s`,
    shape,
    isBusy: (error: ApiError): boolean =>
      error.status === 422 && /\b(BUILD|REBOOT|BACKUP|RESIZE|NEW|BUILDING|RUNNING)\b/i.test(error.detail),
  };
}

const instanceShape = row({
  flavor: v.nullish(v.object({ id: v.pipe(v.union([v.string(), v.number()]), v.transform(String)) })),
  volume: v.nullish(v.object({ size: v.nullish(v.number()) })),
  datastore: v.nullish(v.object({ type: maybeText, version: maybeText })),
  configuration: v.nullish(v.object({ id: v.string() })),
  fault: v.nullish(v.object({ message: maybeText })),
  ip: v.nullish(v.array(v.string()), []),
});

export const instances: Collection<v.InferOutput<typeof instanceShape>, "database instance"> = {
  ...trove("database instance", "instance", instanceShape),
  // A token in its name would stay in the names of its server and its host.
  recovery: { parents: ["nics"] },
  status: {
    key: "status",
    pending: /^(BUILD|NEW|REBOOT|RESIZE|BACKUP|UPGRADE|PROMOTE|EJECT|DETACH|SHUTDOWN)$/,
    failed: /^(ERROR|FAILED)$/i,
  },
  fault: (instance) => instance.fault?.message ?? undefined,
};

const description = tokenIn("description", { longest: 256 });

export const configurations = {
  ...trove("database configuration", "configuration", row({ values: v.nullish(anyObject, {}) })),
  // An update without the values would drop them.
  recovery: {
    token: { ...description, restore: (sent: Body): Body => ({ ...description.restore?.(sent), values: sent.values }) },
  },
};

/** Trove asks the instance's guest, which must be running and of a datastore that has users and databases. */
function parentRefusal({ status, detail }: ApiError): "has none" | "not now" | undefined {
  if (status !== 422) return undefined;
  return /not supported for datastore/.test(detail) ? "has none" : "not now";
}

export const databases = childOf(instances, "instance_id", {
  ...trove("database", "database", row({})),
  idKey: "name",
  parentRefusal,
});

const userShape = v.pipe(
  v.looseObject({
    name: v.string(),
    host: maybeText,
    databases: v.nullish(v.array(v.object({ name: v.string() })), []),
  }),
  v.transform((user) => ({ ...user, id: `${user.name}@${user.host || "%"}` })),
);

export type User = v.InferOutput<typeof userShape>;

export const users = childOf(instances, "instance_id", { ...trove("database user", "user", userShape), parentRefusal });

/** Trove cuts a path at its last dot, and decodes a user's part of it twice. */
export const userPath = (name: string, host = "%"): string =>
  encodeURIComponent(`${name}@${host}`).replaceAll(".", "%2e");

export const named = (names: readonly string[]): { name: string }[] => names.map((name) => ({ name }));
