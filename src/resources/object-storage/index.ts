import type { DataSourceDefinition, Resource } from "../../schema/definition.ts";
import { account } from "./account.ts";
import { container } from "./container.ts";
import { object } from "./object.ts";
import { temporaryUrl } from "./temporary-url.ts";

export const resources: readonly Resource[] = [account, container, object, temporaryUrl];

export const dataSources: readonly DataSourceDefinition[] = [];
