import { Hono } from "hono";
import type { Json } from "../core/json.ts";
import { Quotas } from "../core/quotas.ts";
import { router } from "../core/router.ts";
import { type Env, type Region, requireCaller, type Service } from "../core/service.ts";
import { addressGroups } from "./address-groups.ts";
import { neutronErrorBody, notFound } from "./errors.ts";
import { floatingIps } from "./floating-ips.ts";
import { networks } from "./networks.ts";
import { portForwardings } from "./port-forwardings.ts";
import { ports } from "./ports.ts";
import { qosPolicies } from "./qos.ts";
import { qosRules } from "./qos-rules.ts";
import { quotaRoutes } from "./quotas.ts";
import { routers } from "./routers.ts";
import { securityGroups } from "./security-groups.ts";
import { securityRules } from "./security-rules.ts";
import { seedNeutron } from "./seed.ts";
import { segments } from "./segments.ts";
import type { NeutronState } from "./state.ts";
import { subnetPools } from "./subnet-pools.ts";
import { subnets } from "./subnets.ts";
import { trunks } from "./trunks.ts";

const COLLECTIONS = [
  networks,
  segments,
  subnets,
  ports,
  routers,
  floatingIps,
  securityGroups,
  securityRules,
  qosPolicies,
  subnetPools,
  addressGroups,
  trunks,
  portForwardings,
  ...qosRules,
];

const EXTENSIONS = `address-group address-scope allowed-address-pairs binding default-subnetpools dns-domain-ports
  dns-integration dvr floating-ip-port-forwarding trunk trunk-details
  quota-check-limit quota-check-limit-default quota_details quotas qos-bw-limit-direction qos-bw-minimum-ingress
  expose-port-forwarding-in-fip floating-ip-port-forwarding-description
  empty-string-filtering ext-gw-mode external-net extra_dhcp_opt extraroute extraroute-atomic filter-validation
  fip-port-details ip-substring-filtering ip_allocation l2_adjacency l3-flavors l3-ha l3-port-ip-change-not-allowed
  multi-provider net-mtu net-mtu-writable network_availability_zone pagination port-security
  port-security-groups-filtering project-id provider qos qos-default qos-fip qos-gateway-ip qos-port-network-policy
  revision-if-match router router-admin-state-down-before-update router_availability_zone security-group
  security-groups-normalized-cidr security-groups-remote-address-group security-groups-rules-belongs-to-default-sg
  security-groups-shared-filtering segment sorting standard-attr-description standard-attr-revisions standard-attr-tag
  standard-attr-timestamp stateful-security-group subnet-dns-publish-fixed-ip subnet-external-network
  subnet-segmentid-writable subnet-service-types subnet_allocation tag-creation vlan-transparent`.split(/\s+/);

function extensionView(alias: string): Json {
  return { alias, name: alias, description: "", updated: "2025-01-01T00:00:00-00:00", links: [] };
}

export function neutron(region: Region, db: NeutronState): Service {
  seedNeutron(region, db);
  db.quotas = new Quotas(region, "network");
  const prefix = `/network/${region.name}`;
  const app = new Hono<Env>();
  const links = [{ rel: "self", href: `${region.origin}${prefix}/v2.0/` }];
  app.get("/", (c) => c.json({ versions: [{ id: "v2.0", status: "CURRENT", links }] }));
  app.use("/v2.0/*", (c, next) => {
    requireCaller(c);
    return next();
  });
  app.get("/v2.0/extensions", (c) => c.json({ extensions: EXTENSIONS.map(extensionView) }));
  app.get("/v2.0/extensions/:alias", (c) => {
    const alias = c.req.param("alias");
    if (!EXTENSIONS.includes(alias)) throw notFound("HTTPNotFound", `Extension with alias ${alias} does not exist`);
    return c.json({ extension: extensionView(alias) });
  });
  const tables = [...COLLECTIONS.map((routesOf) => routesOf(db)), quotaRoutes(db.quotas)];
  app.route("/v2.0", router(region, { db }, tables));
  return { type: "network", name: "neutron", region: region.name, prefix, app, errorBody: neutronErrorBody };
}
