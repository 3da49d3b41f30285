import { readFileSync } from "node:fs";
import { type Configuration, HELPER, typeOf } from "./configuration.ts";

const path = new URL("../compat/upstream-schema.json", import.meta.url);
const schemas = JSON.parse(readFileSync(path, "utf8"));

/** Whether upstream has every type and argument that the configuration uses. */
export function isShared(configuration: Configuration): boolean {
  return Object.entries(configuration).every(([address, values]) => {
    const block = schemas[`openstack_${typeOf(address)}`]?.block;
    const known = { ...block?.attributes, ...block?.block_types, depends_on: {}, lifecycle: {} };
    return typeOf(address) === HELPER || (block && Object.keys(values).every((name) => name in known));
  });
}
