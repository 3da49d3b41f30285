import type { Account } from "../cloud/account.ts";
import type { Login } from "./format.ts";

const LOGIN_MS = 2 * 60_000;

export async function loginOf(account: Account): Promise<Login> {
  const { connection } = account;
  const { projectId, domainId } = await connection.identity(account.begin(undefined, LOGIN_MS).deadline.signal);
  return { host: connection.authHost, scope: projectId ?? domainId ?? "system", region: connection.region ?? "" };
}
