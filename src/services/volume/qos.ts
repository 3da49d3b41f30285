import { intersect, without } from "../../kit/members.ts";
import { part } from "../../kit/part.ts";
import { restResource } from "../../kit/rest-resource.ts";
import { string } from "../../schema/field.ts";
import { deleteQosSpecs, qosSpecs } from "./admin-api.ts";

/** A request has the specs beside these keys. */
const RESERVED_KEYS = ["name", "consumer"];
const DEFAULT_CONSUMER = "back-end";

const consumer = part(qosSpecs, {
  fields: {
    consumer: string("Who enforces the limits. A new one gets `back-end`; omitting it later keeps the value.")
      .oneOf("front-end", "back-end", "both")
      .whenEmpty({ omitted: "keeps" }),
  },
  createBody: ({ want }) => ({ consumer: want.consumer }),
  updateBody: ({ want }) => ({ consumer: want.consumer }),
  read(row, { known, importing }) {
    // The schema does not call it computed, so the cloud's default must not show up unasked.
    const unasked = !known.consumer && !importing && row.consumer === DEFAULT_CONSUMER;
    return { consumer: unasked ? undefined : row.consumer };
  },
});

const specs = part(qosSpecs, {
  fields: { specs: string("All its limits, such as `read_iops_sec`.").map() },
  rules: {
    specs(want) {
      const [reserved] = intersect(RESERVED_KEYS, Object.keys(want.specs));
      return reserved && `cannot have the key "${reserved}", which is an argument of its own`;
    },
  },
  createBody: ({ want }) => want.specs,
  updateBody: ({ want }) => want.specs,
  async update({ cloud, id, want, prior }) {
    const dropped = without(Object.keys(prior.specs), Object.keys(want.specs));
    if (dropped.length > 0) await deleteQosSpecs(cloud, id, dropped);
  },
  read: (row) => ({ specs: row.specs }),
});

export const qos = restResource("openstack_blockstorage_qos_v3", qosSpecs, {
  doc: "Performance limits for volume types. Managing one needs admin. Destroying it takes it off every type.",
  fields: {
    name: string("Its name.").required().forceNew(),
  },
})
  .with(consumer)
  .with(specs)
  .override(() => ({ delete: ({ cloud, id }) => cloud.delete(qosSpecs, id, { query: { force: "true" } }) }));
