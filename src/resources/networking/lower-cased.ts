import type { Row } from "../../cloud/collection.ts";
import type { Part } from "../../kit/part.ts";
import { plainBody, plainValues } from "../../kit/plain.ts";
import type { Field } from "../../schema/field.ts";
import type { Seen } from "../../schema/inferred.ts";
import { mapValues } from "../../schema/values.ts";

/** Words that may be written in any case, and that Neutron takes in lower case only. */
export function lowerCased<F extends Record<string, Field<string, "required">>>(fields: F): Part<Row, F> {
  const body = ({ want }: { want: Record<string, unknown> }): Record<string, string> =>
    mapValues(plainBody(fields, want), (word) => String(word).toLowerCase());
  return { fields, createBody: body, updateBody: body, read: (row) => plainValues(fields, row) as Seen<F> };
}
