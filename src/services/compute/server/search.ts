import type { Cloud } from "../../../cloud/cloud.ts";
import { MOST_SINGLE_QUERIES } from "../../../kit/list-filters.ts";
import { matching, onlyMatch, sample } from "../../../kit/search.ts";
import { ref, string } from "../../../schema/field.ts";
import type { State } from "../../../schema/inferred.ts";
import type { FieldFilter } from "../../../schema/kind.ts";
import { type Server, servers } from "../api.ts";

/** What a server can be found by. Each is also an output. */
export const serverFilters = {
  id: ref(servers, "Its id.").auto(),
  name: string("Its whole name, which is no pattern.").auto(),
  image_id: string("Its image; empty if it boots from a volume.").auto(),
  flavor_id: string("Its flavor.").auto(),
  availability_zone: string("Zone that it is in.").auto(),
  power_state: string("Its status in lower case, such as `active` or `shutoff`.").auto(),
  metadata: string("Pairs that its metadata must hold. The result has all its metadata.").map().auto().widened(),
  tags: string("Tags that it must have. The result has all its tags.").set().auto().widened(),
};
type Filter = State<typeof serverFilters>;

export function filterValues(server: Server): Filter & { id: string } {
  return {
    id: server.id,
    name: server.name,
    image_id: server.image?.id,
    flavor_id: server.flavor.id,
    availability_zone: server["OS-EXT-AZ:availability_zone"] ?? undefined,
    power_state: server.status.toLowerCase(),
    metadata: server.metadata,
    tags: server.tags,
  };
}

/**
 * A pattern that the name matches, as may others. Nova hands it to its database, and escapes are not safe there: it
 * adds its own before "|". So a dot stands for each sign, and the pattern ends where the name stops being ASCII.
 */
const namePattern = (name: string): string => `^${name.replace(/[^ -~].*/s, "").replace(/[^\w -]/g, ".")}`;

const SHORTEST_PREFIX = 3;

/** Nova takes one pattern, with no alternatives. The names of a stack's servers mostly start alike. */
export const byNames: FieldFilter = (names) => {
  const [first = "", ...others] = names.map(namePattern);
  const end = [...first].findIndex((sign, index) => others.some((other) => other[index] !== sign));
  const shared = end < 0 ? first : first.slice(0, end);
  const isShared = shared.length > SHORTEST_PREFIX || names.length > MOST_SINGLE_QUERIES;
  return (isShared ? [shared] : [first, ...others]).map((name) => ({ name }));
};

export async function matchingServers(cloud: Cloud, want: Filter): Promise<Server[]> {
  const { metadata: _, ...plain } = serverFilters;
  const fits = (server: Server): boolean =>
    matching([{ ...filterValues(server), id: want.id ?? server.id }], plain, want).length > 0 &&
    Object.entries(want.metadata).every(([key, value]) => server.metadata[key] === value);
  const query = { name: want.name && namePattern(want.name), tags: want.tags.join(",") || undefined };
  const found = want.id ? [await cloud.require(servers, want.id)] : await cloud.list(servers, query);
  return found.filter(fits);
}

export async function findServer(cloud: Cloud, want: Filter): Promise<Server> {
  const stated = Object.fromEntries(Object.entries(want).filter(([name]) => name in serverFilters));
  return onlyMatch(servers.name, await matchingServers(cloud, want), stated, sample(cloud, servers));
}
