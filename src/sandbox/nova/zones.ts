import type { Json } from "../core/json.ts";
import { type Routes, requireAdmin } from "./call.ts";
import type { NovaState } from "./state.ts";

const SERVICES = { "nova-compute": { available: true, active: true, updated_at: null } };

export function hostsIn(db: NovaState, zone: string): string[] {
  return [...db.hosts.keys()].filter((host) => db.hosts.get(host) === zone);
}

/** A host that a test has patched in belongs to the default zone. */
export function zoneOf({ hosts }: NovaState, host: string): string {
  const [defaultZone = ""] = hosts.values();
  return hosts.get(host) ?? defaultZone;
}

function zoneList(db: NovaState, hosts: (zone: string) => Json | null): Json {
  const names = [...new Set(db.hosts.values())];
  return {
    availabilityZoneInfo: names.map((zoneName) => ({
      zoneName,
      zoneState: { available: true },
      hosts: hosts(zoneName),
    })),
  };
}

export const zones: Routes = {
  "GET /os-availability-zone": ({ db }) => zoneList(db, () => null),
  "GET /os-availability-zone/detail"(call) {
    requireAdmin(call, "os-availability-zone:detail");
    return zoneList(call.db, (zone) => Object.fromEntries(hostsIn(call.db, zone).map((host) => [host, SERVICES])));
  },
};
