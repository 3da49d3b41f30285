import * as v from "valibot";

/** Like `v.record`, but it keeps keys such as `constructor`, as the services do. */
export function textMap(
  key: v.GenericSchema<string>,
  value: v.GenericSchema<string>,
): v.GenericSchema<unknown, Record<string, string>> {
  return v.pipe(
    v.custom<object>((input) => typeof input === "object" && input !== null && !Array.isArray(input)),
    v.transform((input): unknown => Object.entries(input)),
    v.array(v.tuple([key, value])),
    v.transform((pairs) => Object.fromEntries(pairs)),
  );
}
