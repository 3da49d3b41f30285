import { CloudError } from "../../cloud/errors.ts";
import { part } from "../../kit/part.ts";
import { restResource } from "../../kit/rest-resource.ts";
import { block, bool, string } from "../../schema/field.ts";
import type { State } from "../../schema/inferred.ts";
import { NOT_READ } from "../../schema/values.ts";
import { configurations } from "./api.ts";
import { datastore } from "./datastore.ts";

const setting = {
  name: string("The setting's name.").required(),
  value: string("Its value. A whole number, `true` or `false` is sent as such.").required(),
  string_type: bool("Sends the value as text, whatever it looks like."),
};

type Setting = State<typeof setting>;

function typed({ value, string_type }: Setting): unknown {
  if (string_type) return value;
  // A larger number would be rounded.
  if (/^[+-]?\d+$/.test(value) && Number.isSafeInteger(Number(value))) return Number(value);
  return /^(t|true|f|false)$/i.test(value) ? /^t/i.test(value) : value;
}

/** What Trove shows for a value whose name looks secret. */
const MASK = "***";

function valuesOf(settings: readonly Setting[]): Record<string, unknown> {
  const masked = settings.find(({ value }) => value === MASK);
  if (masked)
    throw new CloudError(
      `The setting ${masked.name} holds Trove's mask, which would overwrite its value. State that value.`,
    );
  return Object.fromEntries(settings.map((each) => [each.name, typed(each)]));
}

const content = part(configurations, {
  fields: {
    configuration: block("A setting. A change reaches every instance that uses the group.", setting)
      .list()
      .unordered()
      .forceNewUpstream(),
    datastore,
  },
  createBody: ({ want }) => ({ values: valuesOf(want.configuration), datastore: want.datastore[0] }),
  read(row, { known, importing }) {
    const configuration = Object.entries(row.values).map(([name, shown]): Setting => {
      const stated = known.configuration.find((each) => each.name === name);
      if (stated && (String(typed(stated)) === String(shown) || shown === MASK)) return stated;
      const found = { name, value: String(shown), string_type: false };
      return { ...found, string_type: typeof shown === "string" && typed(found) !== shown };
    });
    // A configuration may name the datastore by its id.
    const shown = [{ type: String(row.datastore_name), version: String(row.datastore_version_name) }];
    return { configuration, datastore: importing ? shown : NOT_READ };
  },
});

export const configuration = restResource("openstack_db_configuration_v1", configurations, {
  doc: "A group of settings for database instances.",
  fields: {
    name: string("Its name.").required().forceNewUpstream(),
    description: string("A note on what it is for.").required().forceNewUpstream(),
  },
  timeouts: { create: "10m", delete: "10m" },
})
  .with(content)
  .override(() => ({
    update: ({ cloud, id, want: { name, description, configuration } }) =>
      cloud.update(configurations, id, { name, description, values: valuesOf(configuration) }),
  }));
