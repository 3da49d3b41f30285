import * as v from "valibot";
import type { Cloud } from "../../cloud/cloud.ts";
import { exactlyOnce } from "../../cloud/recovery/exactly-once.ts";
import { tokenIn } from "../../cloud/recovery/token.ts";
import type { Collection, Row } from "../../cloud/rest/collection.ts";
import { childOf } from "../../cloud/rest/collection.ts";
import { mapOf, maybeFlag, row } from "../../cloud/rest/shapes.ts";
import { volumeTypes } from "./api.ts";

const specs = v.nullish(mapOf(v.nullable(v.string())));
const typeShape = row({ is_public: maybeFlag, extra_specs: specs });

/** Volume types as an administrator sees them. */
export const managedVolumeTypes: Collection<v.InferOutput<typeof typeShape>, "volume type"> = {
  ...volumeTypes,
  shape: typeShape,
  recovery: { token: tokenIn("description"), unique: true },
  listQuery: { is_public: "None" },
};

/** The projects that may use a private type. For a public one the list is "not found". */
export const volumeTypeProjects = childOf(managedVolumeTypes, "volume_type_id", {
  name: "volume type access",
  service: "volume",
  path: ["os-volume-type-access"],
  listEnvelope: "volume_type_access",
  shape: row({}),
  idKey: "project_id",
});

/** A type has one at most, which a read of this path gives bare. */
export const encryptions = childOf(managedVolumeTypes, "volume_type_id", {
  name: "volume type encryption",
  service: "volume",
  path: ["encryption"],
  envelope: "encryption",
  listEnvelope: "",
  shape: row({}),
  idKey: "encryption_id",
  recovery: { unique: true },
});

const qosShape = row({ consumer: v.string(), specs });

/** A request has the specs beside `name` and `consumer`, and a row has them under `specs`. */
export const qosSpecs: Collection<v.InferOutput<typeof qosShape>, "volume QoS"> = {
  name: "volume QoS",
  service: "volume",
  path: ["qos-specs"],
  envelope: "qos_specs",
  listEnvelope: "qos_specs",
  shape: qosShape,
  recovery: {
    token: {
      key: "specs",
      add: (_, token) => ({ [token]: "creating" }),
      remove: (token) => ({ method: "PUT", below: ["delete_keys"], body: { keys: [token] }, repeatable: false }),
    },
    unique: true,
  },
};

/** Cinder refuses a key that is already gone. */
export function deleteQosSpecs(cloud: Cloud, id: string, dropped: readonly string[]): Promise<void> {
  const left = async (): Promise<string[]> => {
    const present = (await cloud.fetch(qosSpecs, id))?.specs ?? {};
    return dropped.filter((key) => Object.hasOwn(present, key));
  };
  return exactlyOnce(cloud, {
    async send() {
      const keys = await left();
      if (keys.length === 0) return;
      await cloud.call(qosSpecs, [id, "delete_keys"], { method: "PUT", body: { keys }, repeatable: false });
    },
    tookEffect: async () => (await left()).length === 0,
  });
}

/** The volume types that a QoS applies to. */
export const qosAssociations = childOf(qosSpecs, "qos_id", {
  name: "QoS association",
  service: "volume",
  path: ["associations"],
  listEnvelope: "qos_associations",
  shape: row({}),
});

export const volumeQuotas: Collection<Row, "volume quota"> = {
  name: "volume quota",
  service: "volume",
  path: ["os-quota-sets"],
  envelope: "quota_set",
  listEnvelope: "quota_sets",
  shape: row({}),
};
