import { crc32 } from "node:zlib";
import type { Row } from "../cloud/rest/collection.ts";
import { type DataSourceDefinition, dataSource } from "../schema/definition.ts";
import { string } from "../schema/field.ts";
import type { Rules } from "../schema/operations.ts";
import type { Fields } from "../schema/spec.ts";
import { pickFields, type Selection, select } from "./lookup.ts";
import type { RestResource } from "./rest-resource.ts";

interface IdListDeclaration<R extends Row, F extends Fields, Own extends Fields> extends Selection<R, F, Own> {
  readonly doc: string;
  /** The data source's own id is a checksum of the ids joined by this, as upstream's is. */
  readonly separator: string;
}

/** A data source that gives the ids of every match. */
export function idList<R extends Row, F extends Fields, Own extends Fields>(
  type: string,
  source: RestResource<R, F>,
  declaration: IdListDeclaration<NoInfer<R>, NoInfer<F>, Own>,
): DataSourceDefinition {
  const fields = { ...pickFields(source.fields, declaration.filters, () => "optional"), ...declaration.fields };
  return dataSource<Fields>(type, {
    doc: declaration.doc,
    fields: { ...fields, ids: string("The ids of the matches.").list().computed() },
    rules: declaration.rules as Rules<Fields> | undefined,
    async read(op) {
      const ids = (await select(source, declaration, fields, op)).map((row) => row.id);
      return { id: String(crc32(ids.join(declaration.separator))), ids };
    },
  });
}
