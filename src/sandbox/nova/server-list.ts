import { notModelled } from "../core/errors.ts";
import type { Json } from "../core/json.ts";
import { type Call, page, requireAdmin } from "./call.ts";
import * as check from "./checks.ts";
import { refusal } from "./errors.ts";
import { portsOf } from "./nics.ts";
import type { Server } from "./state.ts";

type Test = (server: Server) => boolean;

/** Known to Nova, and either handled apart or without effect for a member. */
const ACCEPTED = "limit marker all_tenants id uuid tenant_id project_id user_id host node".split(" ");
const NOT_MODELLED = "sort_key sort_dir changes-since changes-before reservation_id deleted".split(" ");

function pattern(source: string): RegExp {
  try {
    return new RegExp(source, "i");
  } catch {
    throw refusal(400, `Invalid input for query parameters. '${source}' is not a 'regex'`);
  }
}

function filter(call: Call, key: string, value: string): Test | undefined {
  if (key === "status")
    return ({ status }) => call.url.searchParams.getAll(key).some((s) => s.toUpperCase() === status);
  if (key === "image") return (server) => server.image_id === value;
  if (key === "flavor") return (server) => server.flavor.id === value;
  if (key === "name" || key === "ip" || key === "ip6") {
    const wanted = pattern(value);
    if (key === "name") return ({ name }) => wanted.test(name);
    return (server) => portsOf(call.db, server).some((port) => port.fixed_ips.some((ip) => wanted.test(ip.ip_address)));
  }
  if (/^(not-)?tags(-any)?$/.test(key) && call.version >= 26) {
    const quantifier = key.endsWith("any") ? "some" : "every";
    return ({ tags }) => value.split(",")[quantifier]((tag) => tags.includes(tag)) !== key.startsWith("not");
  }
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
  const query = call.url.searchParams;
  const everyone = query.has("all_tenants") && check.bool(query.get("all_tenants") || "1", "all_tenants", call.version);
  if (everyone) requireAdmin(call, "servers:detail:get_all_tenants");
  const project = everyone ? (query.get("project_id") ?? query.get("tenant_id")) : call.caller.projectId;
  const tests = [...query].flatMap(([key, value]) => filter(call, key, value) ?? []);
  return page(
    call,
    "servers",
    call.db.servers.all().reverse(),
    (server) => server.project_id === (project ?? server.project_id) && tests.every((test) => test(server)),
    (server) => view(call, server),
  );
}
