import { Hono } from "hono";
import { type Microversions, type ReadHeader, router } from "../core/router.ts";
import type { Env, Region, Service } from "../core/service.ts";
import { actions } from "./actions.ts";
import { novaErrorBody, refusal } from "./errors.ts";
import { events } from "./events.ts";
import { flavors, seedFlavors } from "./flavors.ts";
import { interfaces } from "./interfaces.ts";
import { keypairs, seedKeypairs } from "./keypairs.ts";
import { labels } from "./labels.ts";
import { quotaSets } from "./quota-sets.ts";
import { securityGroups } from "./security-groups.ts";
import { serverGroups } from "./server-groups.ts";
import { servers } from "./servers.ts";
import type { NovaState } from "./state.ts";
import { volumeAttachments } from "./volume-attachments.ts";
import { zones } from "./zones.ts";

const NEWEST = 100;

const ROUTES = [
  zones,
  quotaSets,
  flavors,
  keypairs,
  serverGroups,
  servers,
  actions,
  events,
  labels,
  securityGroups,
  interfaces,
  volumeAttachments,
];

function microversion(header: ReadHeader): number {
  const standard = /compute\s+([^\s,]+)/i.exec(header("openstack-api-version") ?? "")?.[1];
  const asked = standard ?? header("x-openstack-nova-api-version") ?? "2.1";
  if (asked === "latest") return NEWEST;
  const [, major, minor] = /^([1-9]\d*)\.(0|[1-9]\d*)$/.exec(asked) ?? [];
  if (!major)
    throw refusal(400, `API Version String ${asked} is of invalid format. Must be of format MajorNum.MinorNum.`);
  if (major === "2" && Number(minor) >= 1 && Number(minor) <= NEWEST) return Number(minor);
  throw refusal(406, `Version ${asked} is not supported by the API. Minimum is 2.1 and maximum is 2.${NEWEST}.`);
}

const MICROVERSIONS: Microversions = {
  read: microversion,
  replyHeaders: (minor) => ({
    "openstack-api-version": `compute 2.${minor}`,
    "x-openstack-nova-api-version": `2.${minor}`,
  }),
};

export function nova(region: Region, db: NovaState): Service {
  seedFlavors(db, region.seed.flavors);
  seedKeypairs(db, region.seed.key_pairs);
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
  app.route("/v2.1", router(region, { db, base }, ROUTES, MICROVERSIONS));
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
