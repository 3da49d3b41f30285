import { notModelled } from "../core/errors.ts";
import type { Json } from "../core/json.ts";
import { listPage, nextLink, type Test, tagTest } from "../core/listing.ts";
import { type Call, requireAdmin, select } from "./call.ts";
import * as check from "./checks.ts";
import { refusal } from "./errors.ts";
import { portsOf } from "./nics.ts";
import type { Server } from "./state.ts";

/** Parameters that Nova accepts. Each is handled elsewhere, or has no effect for a member. */
const ACCEPTED = "limit marker all_tenants id uuid tenant_id project_id user_id host node".split(" ");
const NOT_MODELLED = "sort_key sort_dir changes-since changes-before reservation_id deleted".split(" ");

function pattern(source: string): RegExp {
  try {
    return new RegExp(source, "i");
  } catch {
    throw refusal(400, `Invalid input for query parameters. '${source}' is not a 'regex'`);
  }
}

function filter(call: Call, key: string, value: string): Test<Server> | undefined {
  if (key === "status") return ({ status }) => call.query.getAll(key).some((s) => s.toUpperCase() === status);
  if (key === "image") return (server) => server.image_id === value;
  if (key === "flavor") return (server) => server.flavor.id === value;
  if (key === "name" || key === "ip" || key === "ip6") {
    const wanted = pattern(value);
    if (key === "name") return ({ name }) => wanted.test(name);
    return (server) => portsOf(call.db, server).some((port) => port.fixed_ips.some((ip) => wanted.test(ip.ip_address)));
  }
  const byTags = tagTest<Server>(key, [value], ({ tags }, tag) => tags.includes(tag));
  if (byTags && call.version >= 26) return byTags;
  if (call.caller.admin && key === "uuid") return ({ id }) => id === value;
  if (NOT_MODELLED.includes(key)) throw notModelled(`Listing servers by ${key}`);
  if (call.version >= 75 && !ACCEPTED.includes(key)) {
    throw refusal(
      400,
      `Invalid input for query parameters. Additional properties are not allowed ('${key}' was unexpected)`,
    );
  }
  return undefined;
}

/** The newest first. */
export function listServers(call: Call, view: (call: Call, server: Server) => Json): Json {
  const query = call.query;
  const everyone = query.has("all_tenants") && check.bool(query.get("all_tenants") || "1", "all_tenants", call.version);
  if (everyone) requireAdmin(call, "servers:detail:get_all_tenants");
  const project = everyone ? (query.get("project_id") ?? query.get("tenant_id")) : call.caller.projectId;
  const tests = [...query].flatMap(([key, value]) => filter(call, key, value) ?? []);
  if (project !== null) tests.unshift((server) => server.project_id === project);
  const page = listPage(select(call, call.db.servers.all().reverse(), tests), (server) => view(call, server));
  return { servers: page.entries.map((entry) => entry.view), ...nextLink(call, "servers", page) };
}
