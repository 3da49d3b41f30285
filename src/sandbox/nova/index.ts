import { type Context, Hono } from "hono";
import type { Json } from "../core/json.ts";
import { type Env, type Region, requireCaller, type Service } from "../core/service.ts";
import { actions } from "./actions.ts";
import { type Answer, type Routes, requireAdmin } from "./call.ts";
import { novaErrorBody, refusal } from "./errors.ts";
import { flavors } from "./flavors.ts";
import { interfaces } from "./interfaces.ts";
import { keypairs } from "./keypairs.ts";
import { labels } from "./labels.ts";
import { securityGroups } from "./security-groups.ts";
import { serverGroups } from "./server-groups.ts";
import { servers } from "./servers.ts";
import { HOST, type NovaState, ZONE } from "./state.ts";
import { volumeAttachments } from "./volume-attachments.ts";

const NEWEST = 100;

function zoneList(hosts: Json | null): Json {
  return { availabilityZoneInfo: [{ zoneName: ZONE, zoneState: { available: true }, hosts }] };
}

const zones: Routes = {
  "GET /os-availability-zone": () => zoneList(null),
  "GET /os-availability-zone/detail"(call) {
    requireAdmin(call, "os-availability-zone:detail");
    return zoneList({ [HOST]: { "nova-compute": { available: true, active: true, updated_at: null } } });
  },
};

const ROUTES = [
  zones,
  flavors,
  keypairs,
  serverGroups,
  servers,
  actions,
  labels,
  securityGroups,
  interfaces,
  volumeAttachments,
];

function microversion(c: Context<Env>): number {
  const standard = /compute\s+([^\s,]+)/i.exec(c.req.header("openstack-api-version") ?? "")?.[1];
  const asked = standard ?? c.req.header("x-openstack-nova-api-version") ?? "2.1";
  if (asked === "latest") return NEWEST;
  const [, major, minor] = /^([1-9]\d*)\.(0|[1-9]\d*)$/.exec(asked) ?? [];
  if (!major)
    throw refusal(400, `API Version String ${asked} is of invalid format. Must be of format MajorNum.MinorNum.`);
  if (major === "2" && Number(minor) >= 1 && Number(minor) <= NEWEST) return Number(minor);
  throw refusal(406, `Version ${asked} is not supported by the API. Minimum is 2.1 and maximum is 2.${NEWEST}.`);
}

function respond(answer: Answer, version: number): Response {
  const headers = { "openstack-api-version": `compute 2.${version}`, "x-openstack-nova-api-version": `2.${version}` };
  if (typeof answer === "number") return new Response(null, { status: answer, headers });
  const [status, body] = Array.isArray(answer) ? answer : [200, answer];
  return Response.json(body, { status, headers });
}

export function nova(region: Region, db: NovaState): Service {
  const prefix = `/compute/${region.name}`;
  const base = `${region.origin}${prefix}/v2.1`;
  const app = new Hono<Env>();
  const links = [{ rel: "self", href: `${base}/` }];
  const api = {
    id: "v2.1",
    status: "CURRENT",
    version: `2.${NEWEST}`,
    min_version: "2.1",
    updated: "2013-07-23T11:33:21Z",
    links,
  };
  app.get("/", (c) => c.json({ versions: [api] }));
  app.get("/v2.1", (c) => c.json({ version: api }));
  for (const [route, handle] of ROUTES.flatMap((routes) => Object.entries(routes))) {
    const [method = "", path = ""] = route.split(" ");
    app.on(method, `/v2.1${path}`, (c) => {
      const call = {
        ...{ db, base, pageSize: region.pageSize, caller: requireCaller(c), version: microversion(c) },
        ...{
          body: c.get("body"),
          url: new URL(c.req.url),
          id: c.req.param("id") ?? "",
          item: c.req.param("item") ?? "",
        },
      };
      return respond(
        db.store.transaction(() => handle(call)),
        call.version,
      );
    });
  }
  return {
    type: "compute",
    name: "nova",
    region: region.name,
    prefix,
    catalogPath: "/v2.1",
    app,
    errorBody: novaErrorBody,
  };
}
