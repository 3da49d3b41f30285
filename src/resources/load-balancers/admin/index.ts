import type { DataSourceDefinition, Resource } from "../../../schema/definition.ts";
import { flavor, flavorLookup, formerFlavorLookup } from "./flavor.ts";
import { flavorProfile, flavorProfileLookup } from "./flavor-profile.ts";
import { quota } from "./quota.ts";

export const resources: readonly Resource[] = [flavor, flavorProfile, quota];

export const dataSources: readonly DataSourceDefinition[] = [flavorLookup, formerFlavorLookup, flavorProfileLookup];
