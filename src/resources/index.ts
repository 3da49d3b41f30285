import type { DataSourceDefinition, EphemeralDefinition, ResourceDefinition } from "../schema/definition.ts";
import * as attachments from "./attachments/index.ts";
import * as blockstorage from "./blockstorage/index.ts";
import * as compute from "./compute/index.ts";
import * as dns from "./dns/index.ts";
import * as identity from "./identity/index.ts";
import { token } from "./identity/token.ts";
import * as images from "./images/index.ts";
import { ephemeralSecret } from "./key-manager/ephemeral-secret.ts";
import * as keyManager from "./key-manager/index.ts";
import * as loadBalancers from "./load-balancers/index.ts";
import * as networking from "./networking/index.ts";
import * as objectStorage from "./object-storage/index.ts";
import * as servers from "./servers/index.ts";
import * as shares from "./shares/index.ts";

const services = [
  attachments,
  blockstorage,
  compute,
  identity,
  images,
  networking,
  servers,
  loadBalancers,
  objectStorage,
  shares,
  dns,
  keyManager,
];

export const resources: ReadonlyMap<string, ResourceDefinition> = new Map(
  services.flatMap((service) => service.resources).map(({ definition }) => [definition.type, definition]),
);

export const dataSources: ReadonlyMap<string, DataSourceDefinition> = new Map(
  services.flatMap((service) => service.dataSources).map((definition) => [definition.type, definition]),
);

export const ephemeralResources: ReadonlyMap<string, EphemeralDefinition> = new Map(
  [token, ephemeralSecret].map((definition) => [definition.type, definition]),
);
