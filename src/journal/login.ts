import type { Account } from "../cloud/account.ts";
import { scopeOf } from "../cloud/auth/identity.ts";
import type { Login } from "./format.ts";

const LOGIN_MS = 2 * 60_000;

export async function loginOf(account: Account): Promise<Login> {
  const { connection } = account;
  const identity = await connection.identity(account.begin(undefined, LOGIN_MS).deadline.signal);
  return { host: connection.authHost, scope: scopeOf(identity), region: connection.region ?? "" };
}
