import type { Row } from "../cloud/rest/collection.ts";
import { string } from "../schema/field.ts";
import { mapValues, NOT_READ } from "../schema/values.ts";
import type { Part } from "./part.ts";

const fields = {
  value_specs: string(
    'Further keys for the create request, such as a vendor\'s. "true" and "false" are sent as booleans.',
  )
    .map()
    .forceNew(),
};

/** Add it last: its keys win over the others. */
export const valueSpecs: Part<Row, typeof fields> = {
  fields,
  createBody: ({ want }) =>
    mapValues(want.value_specs, (text) => (text === "true" || text === "false" ? text === "true" : text)),
  read: () => ({ value_specs: NOT_READ }),
};
