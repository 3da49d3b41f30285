// The arguments of a type's `list` block, which follow from its data source or else from its keys.
import type { DataSourceDefinition, Declaration, ResourceDefinition } from "../schema/definition.ts";
import { plainRegion } from "../schema/definition.ts";
import { bool, Field } from "../schema/field.ts";
import type { Fields } from "../schema/spec.ts";
import { mapValues } from "../schema/values.ts";

export interface ListBlock extends Declaration<Fields> {
  readonly resource: ResourceDefinition;
  readonly dataSource: DataSourceDefinition | undefined;
  /** The filters that the data source applies. */
  readonly searched: Fields;
  /** The filters that are compared with a listed object's key values. */
  readonly compared: Fields;
}

/** Each is optional and has no default, so a block without arguments lists everything. */
function asFilters(fields: Fields, isWanted: (name: string) => boolean): Fields {
  const wanted = Object.entries(fields).filter(
    ([name, { spec }]) => isWanted(name) && name !== "region" && spec.mode !== "computed" && !spec.sensitive,
  );
  return mapValues(Object.fromEntries(wanted), ({ spec: { doc, shape, canonical, checks, choices, empty } }) => {
    const zero = empty?.zero === "unset" ? "unset" : undefined;
    return new Field({ doc, shape, canonical, checks, choices, empty: { zero }, mode: "optional" });
  });
}

const includeOthers = bool("Also lists the other projects' objects that this login is shown.");
const includeManaged = bool("Also lists the objects that a service made and looks after.");

export function listBlock(resource: ResourceDefinition, dataSource: DataSourceDefinition | undefined): ListBlock {
  const { by, also = [], parent, actsForProject } = resource.keys;
  const search = dataSource?.search;
  const searched = asFilters(search?.filters ?? {}, (name) => name !== parent);
  const keys = search ? [parent] : [...by.flat(), ...also, parent];
  const compared = asFilters(resource.fields, (name) => keys.includes(name));
  const fields = {
    // Without it, no block could list another project's objects of such a type.
    ...(actsForProject && asFilters(resource.fields, (name) => name === "project_id")),
    ...compared,
    ...searched,
    region: plainRegion,
    include_other_projects: includeOthers,
    ...(resource.managedBy && { include_managed: includeManaged }),
  };
  return { doc: "", fields, resource, dataSource, searched, compared };
}
