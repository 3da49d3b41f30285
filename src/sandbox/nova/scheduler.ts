// Chooses a server's host. Hosts have no capacity, so only zones and server groups rule one out.
import { refusal } from "./errors.ts";
import type { NovaState, Server, ServerGroup } from "./state.ts";
import { hostsIn, zoneOf } from "./zones.ts";

/** `members` holds the host of each other member of the group. */
function allowedBy({ policy, rules }: ServerGroup, members: string[], hosts: string[]): string[] {
  const count = (host: string): number => members.filter((held) => held === host).length;
  if (policy === "anti-affinity") return hosts.filter((host) => count(host) < (rules.max_server_per_host ?? 1));
  if (policy === "affinity") return hosts.filter((host) => members.length === 0 || members.includes(host));
  return lowest(hosts, (host) => (policy === "soft-affinity" ? -count(host) : count(host)));
}

function lowest(hosts: string[], cost: (host: string) => number): string[] {
  if (hosts.length < 2) return hosts;
  const costs = hosts.map(cost);
  const least = Math.min(...costs);
  return hosts.filter((_, index) => costs[index] === least);
}

/** Among the hosts that suit the server, it prefers the default zone, and then the host with the fewest servers. */
export function schedule(db: NovaState, server: Server, requested?: string): string {
  const all = [...db.hosts.keys()];
  let hosts = server.pinned_zone ? hostsIn(db, server.pinned_zone) : all;
  if (requested) hosts = hosts.filter((host) => host === requested);
  const group = db.groups.get(server.group_id ?? "");
  if (group) {
    const others = db.servers.by("group_id", group.id).filter(({ id }) => id !== server.id);
    const members = others.flatMap(({ host }) => host ?? []);
    hosts = allowedBy(group, members, hosts);
  }
  const [defaultZone] = db.hosts.values();
  const nearest = lowest(hosts, (host) => (zoneOf(db, host) === defaultZone ? 0 : 1));
  const [chosen] = lowest(nearest, (host) => db.servers.by("host", host).length);
  if (!chosen) throw refusal(500, "No valid host was found. There are not enough hosts available.");
  return chosen;
}
