// Reads usage and sets limits by plain HTTP, so that the quota of a pair owes nothing to the code that it tests.
import * as v from "valibot";
import type { Client, Row } from "../rig/client.ts";

export interface Limit {
  readonly name: string;
  /** The usual amount that one object takes. */
  readonly step: number;
  used(member: Client): Promise<number>;
  set(admin: Client, project: string, value: number): Promise<unknown>;
}

const usages = v.record(v.string(), v.unknown());
const usage = v.object({ in_use: v.optional(v.number()), used: v.optional(v.number()) });

function usedIn(reply: Record<string, unknown>, key: string): number {
  const { in_use, used } = v.parse(usage, v.parse(usages, reply.quota_set ?? reply.quota)[key]);
  return v.parse(v.number(), in_use ?? used);
}

const quotaSet =
  (service: "compute" | "volumev3" | "sharev2", path: string, detail: string) =>
  (key: string, step = 1): Limit => ({
    name: `${service} ${key}`,
    step,
    used: async (member) => usedIn(await member.send(service, "GET", `${path}/${member.projectId}${detail}`), key),
    set: (admin, project, value) => admin.send(service, "PUT", `${path}/${project}`, { quota_set: { [key]: value } }),
  });

export const nova = quotaSet("compute", "os-quota-sets", "/detail");
export const cinder = quotaSet("volumev3", "os-quota-sets", "?usage=true");
export const manila = quotaSet("sharev2", "quota-sets", "/detail");

export const neutron = (key: string, step = 1): Limit => ({
  name: `network ${key}`,
  step,
  used: async (member) => usedIn(await member.send("network", "GET", `quotas/${member.projectId}/details`), key),
  set: (admin, project, value) => admin.send("network", "PUT", `quotas/${project}`, { quota: { [key]: value } }),
});

const counted = (rows: readonly Row[], children?: string): number =>
  (children ? rows.flatMap((row) => v.parse(v.array(v.unknown()), row[children])) : rows).length;

export const octavia = (key: string, plural: string, children?: string): Limit => ({
  name: `load-balancer ${key}`,
  step: 1,
  used: async (member) => counted(await member.list("load-balancer", `lbaas/${plural}`, plural), children),
  set: (admin, project, value) =>
    admin.send("load-balancer", "PUT", `lbaas/quotas/${project}`, { quota: { [key]: value } }),
});

export const designate = (key: string, list: "zones" | "recordsets"): Limit => ({
  name: `dns ${key}`,
  step: 1,
  used: async (member) => counted(await member.list("dns", list, list)),
  set: (admin, project, value) => admin.send("dns", "PATCH", `quotas/${project}`, { [key]: value }),
});

export const keyPairs: Limit = {
  ...nova("key_pairs"),
  used: async (member) => counted(await member.list("compute", "os-keypairs", "keypairs")),
};
