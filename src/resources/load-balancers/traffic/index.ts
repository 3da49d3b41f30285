import type { DataSourceDefinition, Resource } from "../../../schema/definition.ts";
import { l7Policy } from "./l7-policy.ts";
import { l7Rule } from "./l7-rule.ts";
import { listener } from "./listener.ts";
import { listenerLookup, monitorLookup } from "./lookups.ts";
import { monitor } from "./monitor.ts";

export const resources: readonly Resource[] = [listener, monitor, l7Policy, l7Rule];

export const dataSources: readonly DataSourceDefinition[] = [listenerLookup, monitorLookup];
