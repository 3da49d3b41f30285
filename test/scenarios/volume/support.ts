import { expect } from "vitest";
import type { Http, Json } from "../../support/http.ts";

/** Posts an object, such as a "snapshot", and gives its id once it has a status. */
export async function make(http: Http, kind: string, body: Json, status = "available", headers = {}): Promise<string> {
  const { id } = (await http.post(`${kind}s`, { [kind]: body }, headers))[kind];
  await becomes(http, kind, id, status);
  return id;
}

export async function becomes(http: Http, kind: string, id: string, status: string): Promise<void> {
  const current = async () => (await http.get(`${kind}s/${id}`))[kind].status;
  await expect.poll(current, { timeout: 120_000, interval: 60 }).toBe(status);
}

export const cirrosId = async (glance: Http): Promise<string> => (await glance.get("images?name=cirros")).images[0].id;
