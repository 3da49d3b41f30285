import type { DataSourceDefinition, Resource } from "../../schema/definition.ts";
import { container } from "./container.ts";
import { containerLookup, secretLookup } from "./lookups.ts";
import { order } from "./order.ts";
import { secret } from "./secret.ts";

export const resources: readonly Resource[] = [secret, container, order];

export const dataSources: readonly DataSourceDefinition[] = [secretLookup, containerLookup];
