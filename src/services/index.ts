import type { Service } from "../cloud/services.ts";
import type { ActionDefinition, DataSourceDefinition, EphemeralDefinition, Resource } from "../schema/definition.ts";
import * as compute from "./compute/index.ts";
import * as containerInfra from "./container-infra/index.ts";
import * as database from "./database/index.ts";
import * as dns from "./dns/index.ts";
import * as identity from "./identity/index.ts";
import * as image from "./image/index.ts";
import * as keyManager from "./key-manager/index.ts";
import * as loadBalancer from "./load-balancer/index.ts";
import * as network from "./network/index.ts";
import * as objectStore from "./object-store/index.ts";
import * as orchestration from "./orchestration/index.ts";
import * as share from "./share/index.ts";
import * as volume from "./volume/index.ts";
import * as workflow from "./workflow/index.ts";

type Export = Resource | DataSourceDefinition | EphemeralDefinition | ActionDefinition;

const MANIFESTS: Readonly<Record<Service, Readonly<Record<string, Export | readonly Export[]>>>> = {
  compute,
  "container-infra": containerInfra,
  database,
  dns,
  identity,
  image,
  "key-manager": keyManager,
  "load-balancer": loadBalancer,
  network,
  "object-store": objectStore,
  orchestration,
  share,
  volume,
  workflow,
};

const listed = Object.entries(MANIFESTS).flatMap(([service, manifest]) =>
  Object.values(manifest)
    .flat()
    .map((each) => ({ service: service as Service, definition: "definition" in each ? each.definition : each })),
);

type Definition = (typeof listed)[number]["definition"];

function byType<K extends Definition["kind"]>(kind: K): ReadonlyMap<string, Extract<Definition, { kind: K }>> {
  const all = listed.map(({ definition }) => definition);
  const ofKind = all.filter((each): each is Extract<Definition, { kind: K }> => each.kind === kind);
  return new Map(ofKind.map((definition) => [definition.type, definition]));
}

export const resources = byType("resource");
export const dataSources = byType("data");
export const ephemeralResources = byType("ephemeral");
export const actions = byType("action");

/** The service whose manifest lists each type. */
export const serviceOfType: ReadonlyMap<string, Service> = new Map(
  listed.map(({ service, definition }) => [definition.type, service]),
);
