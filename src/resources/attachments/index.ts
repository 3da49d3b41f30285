import type { DataSourceDefinition, Resource } from "../../schema/definition.ts";
import { floatingIpAssociate } from "./floating-ip.ts";
import { interfaceAttach } from "./interface.ts";

export const resources: readonly Resource[] = [floatingIpAssociate, interfaceAttach];

export const dataSources: readonly DataSourceDefinition[] = [];
