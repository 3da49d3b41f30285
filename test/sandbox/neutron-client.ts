import { expect, onTestFinished } from "vitest";
import { testCloud, type User } from "../support/cloud.ts";
import type { Http, Json } from "../support/http.ts";

export const NO_SUCH_ID = "00000000-0000-4000-8000-000000000000";

function envelope(path: string): string {
  const child = /\/(\w+_rule|port_forwarding)s/.exec(path)?.[1];
  if (child) return child;
  return path.startsWith("qos") ? "policy" : String(path.split("/")[0]).replaceAll("-", "_").slice(0, -1);
}

/** Plain Neutron calls that wrap their bodies, and delete what they made when the test ends. */
export async function neutronAs(user: User | Http) {
  const http = typeof user === "string" ? (await testCloud()).http("network", user) : user;
  const wrap = (path, fields) => ({ [envelope(path)]: fields });

  /** `outcome` is the status and, for an error, its type: "409 PortInUse". */
  async function answers(outcome: string, method: string, path: string, body?: Json, headers?) {
    const reply = await http.request(method, path, body, headers);
    const got = [reply.status, reply.body?.NeutronError?.type].join(" ").trim();
    expect.soft(got, `${method} ${path} ${JSON.stringify(body)}: ${JSON.stringify(reply.body)}`).toBe(outcome);
    expect.soft(reply.headers["x-openstack-request-id"]).toMatch(/^req-/);
    const made =
      method === "POST" && reply.status === 201
        ? [reply.body[envelope(path)] ?? Object.values(reply.body)[0] ?? []].flat()
        : [];
    for (const { id } of made) onTestFinished(() => http.delete(`${path}/${id}`));
    return reply.body;
  }

  return {
    http,
    answers,
    make: async (path, fields, outcome = "201") =>
      (await answers(outcome, "POST", path, wrap(path, fields)))[envelope(path)],
    edit: async (path, fields, outcome = "200") =>
      (await answers(outcome, "PUT", path, wrap(path, fields)))[envelope(path)],
    show: async (path) => (await http.get(path))[envelope(path)],
    /** Without the metadata port that OVN gives each network. */
    list: async (path): Promise<Json[]> =>
      (await http.get(path))[`${envelope(path.split("?")[0])}s`].filter(
        ({ device_owner }) => device_owner !== "network:distributed",
      ),
  };
}
