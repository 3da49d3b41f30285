import * as v from "valibot";
import { part } from "../../kit/part.ts";
import { string } from "../../schema/field.ts";
import type { UpdateOp } from "../../schema/operations.ts";
import { type PrivateState, privateEntry } from "../../schema/private-state.ts";
import { isBlank, isUnknown, UNKNOWN } from "../../schema/values.ts";
import { type Image, images } from "./api.ts";

type Properties = Record<string, string>;

const CORE_KEYS = new Set(
  `id name status tags container_format disk_format min_disk min_ram owner protected visibility os_hidden checksum size
  virtual_size created_at updated_at file schema self`.split(/\s+/),
);

export const isAddedByGlance = (key: string): boolean => /^(os_hash_|os_glance_|stores$|direct_url$)/.test(key);

const configuredKeys = privateEntry("properties", v.array(v.string()));

export function propertiesOf(image: Image): Properties {
  const entries = Object.entries(image).filter(([key]) => !CORE_KEYS.has(key));
  return Object.fromEntries(entries.flatMap(([key, value]) => (typeof value === "string" ? [[key, value]] : [])));
}

/** The keys that a configuration has set. With no record, after an import or from upstream, all but these few count. */
function ownKeys(privateState: Readonly<PrivateState>, prior: Properties): string[] {
  const leftAlone = /^(os_|stores$|direct_url$)/;
  return configuredKeys.get(privateState) ?? Object.keys(prior).filter((key) => !leftAlone.test(key));
}

const fields = {
  properties: string(
    "Free-form properties, such as `os_distro`. Those that the cloud or others add are kept and shown.",
  )
    .map()
    .auto()
    .whenEmpty({ zero: "clears" })
    .check((map) => {
      const taken = Object.keys(map).find((key) => CORE_KEYS.has(key));
      return taken && `cannot hold ${taken}, which is an attribute of the image itself`;
    }),
  metadata: string("Always empty; see `properties`.").map().computed(),
};

/** The properties to set and the keys to remove. It also notes which keys are now the configuration's. */
export function propertyChanges(op: UpdateOp<typeof fields>): { set: Properties; remove: string[] } {
  if (!op.changed("properties")) return { set: {}, remove: [] };
  const [before, after] = [op.prior.properties, op.want.properties];
  const set = Object.fromEntries(Object.entries(after).filter(([key, value]) => before[key] !== value));
  const own = ownKeys(op.privateState, before);
  configuredKeys.set(op.privateState, [...new Set([...own, ...Object.keys(set)])]);
  return { set, remove: Object.keys(before).filter((key) => !Object.hasOwn(after, key)) };
}

export const properties = part(images, {
  fields,
  plan(draft) {
    const { prior, privateState } = draft;
    const configured = draft.config.properties;
    const isEmptied = isBlank(draft.planned("properties"));
    // Glance adds keys of its own to a new image.
    if (!prior && isEmptied) draft.set("properties", UNKNOWN);
    if (!prior || isUnknown(configured)) return;
    if (isBlank(configured) && !isEmptied && !configuredKeys.get(privateState)) return;
    const own = ownKeys(privateState, prior.properties);
    const others = Object.entries(prior.properties).filter(([key]) => !own.includes(key));
    draft.set("properties", { ...Object.fromEntries(others), ...configured });
  },
  createBody({ want, privateState }) {
    configuredKeys.set(privateState, Object.keys(want.properties));
    return want.properties;
  },
  uses: { status: string("").computed() },
  read(row, { known, privateState }) {
    const all = propertiesOf(row);
    // A removed key is no longer ours, should somebody else set it again.
    const own = configuredKeys.get(privateState);
    configuredKeys.set(
      privateState,
      own?.filter((key) => Object.hasOwn(all, key)),
    );
    // A create must give the map that was planned. What Glance has added shows from the next refresh on.
    const asPlanned = known.status === undefined && Object.keys(known.properties).length > 0;
    const shown = Object.entries(all).filter(([key]) => !asPlanned || Object.hasOwn(known.properties, key));
    return { properties: Object.fromEntries(shown), metadata: {} };
  },
});
