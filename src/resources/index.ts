import type { DataSourceDefinition, ResourceDefinition } from "../schema/definition.ts";
import * as networking from "./networking/index.ts";

const services = [networking];

export const resources: ReadonlyMap<string, ResourceDefinition> = new Map(
  services.flatMap((service) => service.resources).map(({ definition }) => [definition.type, definition]),
);

export const dataSources: ReadonlyMap<string, DataSourceDefinition> = new Map(
  services.flatMap((service) => service.dataSources).map((definition) => [definition.type, definition]),
);
