// States that release 0.1.0 wrote, opened by today's provider. See ../README.md.
import { readFileSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { describe, expect, test } from "vitest";
import { withDefaultTags } from "../../../src/kit/default-tags.ts";
import { conform } from "../../../src/lifecycle/conform.ts";
import { plan } from "../../../src/lifecycle/plan.ts";
import { refresh } from "../../../src/lifecycle/read.ts";
import { validate } from "../../../src/lifecycle/validate.ts";
import { decode } from "../../../src/provider/codec.ts";
import { Provider } from "../../../src/provider/service.ts";
import { definitionOf, replaying, type Sample, storedIn } from "../replay.ts";

interface Written extends Sample {
  /** The version of its schema. */
  version: number;
  provider?: { default_tags: string[] };
  /** The arguments that `adopt` put under `ignore_changes`. */
  ignoreChanges?: string[];
}

const read = (name: string) => JSON.parse(readFileSync(new URL(name, import.meta.url), "utf8"));
const cloud = read("cloud.json");
const samples: Written[] = read("states.json").map((each) => ({ ...each, ...cloud }));

async function upgraded(sample: Written) {
  const rawState = { json: Buffer.from(JSON.stringify(sample.state)), flatmap: {} };
  const request = { typeName: sample.type, version: sample.version, rawState };
  const { upgradedState, diagnostics } = await new Provider({ env: {} }).upgradeResourceState(request);
  expect(diagnostics).toEqual([]);
  return { ...storedIn(sample), state: decode(definitionOf(sample).fields, upgradedState) };
}

test("the states hold every private entry that 0.1.0 kept between runs", () => {
  const keys = new Set(samples.flatMap((sample) => Object.keys(sample.private.stackwright ?? {})));
  expect([...keys].sort().join(", ")).toBe(
    "address pairs, default tags, device_named, disks, formerly, found, group claims, groups, leads to, " +
      "metadata_keys, nics, own rules, owner, placements, pool, position, properties, root, unclaimed, unseen, vip_sg_ids",
  );
});

/** 0.1.0 never stored these values of an imported object. One update records each, as the changelog says. */
const RECORDED_ONCE = {
  "openstack_networking_secgroup_v2, adopted: web": "delete_default_rules",
  "openstack_networking_secgroup_v2, adopted: db": "delete_default_rules",
  "openstack_compute_instance_v2, imported: a server": "user_data",
  "openstack_images_image_v2, imported: an image": "local_file_path",
};

/** 0.1.0 described an imported boot volume by its id. A refresh now describes it by the image that it came from. */
const BOOT_VOLUME = "openstack_compute_instance_v2, imported: a server with a boot volume";
const ADOPTED_BOOT_VOLUME = "openstack_compute_instance_v2, adopted: db";

/** Its plan is empty, and warns that the configured image is not the server's. */
const REBUILT = "openstack_compute_instance_v2, a server that was rebuilt by hand";

describe.each(samples.map((sample) => [`${sample.type}, ${sample.from}`, sample] as const))("%s", (title, sample) => {
  const definition = withDefaultTags(definitionOf(sample), sample.provider?.default_tags ?? []);

  function planOf({ state, privateState }) {
    // An engine puts the prior value in place of an ignored argument.
    const ignored = Object.fromEntries((sample.ignoreChanges ?? []).map((name) => [name, state[name]]));
    const config = conform(definition.fields, { ...sample.config, ...ignored });
    const result = plan(definition, { config, prior: state, privateState, env: {} });
    const changed = Object.keys(state).filter((name) => !isDeepStrictEqual(result.planned[name], state[name]));
    const said = result.diagnostics.map(({ severity, path }) => `${severity} ${path}`);
    return { changed: changed.sort(), recorded: result.recorded, replace: result.replace, said };
  }

  /** An empty plan, or one that only records this argument in the state. */
  function expectedPlan(name = RECORDED_ONCE[title]) {
    const names = name ? [name] : [];
    const warned = title === REBUILT ? ["image_id"] : names;
    return { changed: names, recorded: names, replace: [], said: warned.map((each) => `warning ${each}`) };
  }

  test("opens whole, and plans no change to the cloud without a refresh", async () => {
    const said = validate(definition, conform(definition.fields, sample.config));
    expect(said.filter(({ severity }) => severity === "error")).toEqual([]);
    const stored = await upgraded(sample);
    expect(stored.state).toMatchObject(sample.state);
    expect(planOf(stored)).toEqual(
      title === BOOT_VOLUME
        ? { ...expectedPlan("block_device"), changed: ["block_device", "updated"] }
        : expectedPlan(),
    );
  });

  test("keeps its values in a refresh, and then plans no change to the cloud", async () => {
    const { state, privateState, diagnostics } = await refresh(definition, replaying(sample), await upgraded(sample));
    expect(diagnostics).toEqual([]);
    const expected = structuredClone(sample.state);
    if (title === BOOT_VOLUME || title === ADOPTED_BOOT_VOLUME) {
      const { uuid } = sample.config.block_device[0];
      Object.assign(expected.block_device[0], { source_type: "image", uuid, volume_type: "" });
    }
    expect(state).toMatchObject(expected);
    expect(planOf({ state, privateState })).toEqual(expectedPlan());
  });
});
