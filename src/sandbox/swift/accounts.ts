import { notModelled } from "../core/errors.ts";
import { usageOf } from "./containers.ts";
import { listedTime, merged, reply } from "./headers.ts";
import { POLICY } from "./limits.ts";
import { listing } from "./listing.ts";
import { byName, type Call } from "./state.ts";

export function getAccount(call: Call): Response {
  const { db, account } = call;
  const entries = db.containers
    .by("account", account)
    .toSorted(byName)
    .map((row) => ({
      name: row.name,
      ...usageOf(db, row),
      last_modified: listedTime(row.created_at),
      storage_policy: POLICY,
    }));
  const total = (key: "count" | "bytes"): string => String(entries.reduce((sum, entry) => sum + entry[key], 0));
  const headers = {
    ...db.accounts.get(account)?.headers,
    "x-account-container-count": String(entries.length),
    "x-account-object-count": total("count"),
    "x-account-bytes-used": total("bytes"),
  };
  return listing(call, headers, entries);
}

export function postAccount({ db, account, headers: sent, query }: Call): Response {
  if (query.has("bulk-delete")) throw notModelled("A bulk delete");
  const headers = merged("account", db.accounts.get(account)?.headers ?? {}, sent);
  if (Object.keys(headers).length > 0) db.accounts.insert({ id: account, headers });
  else db.accounts.delete(account);
  return reply(204);
}
