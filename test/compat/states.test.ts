// States that upstream wrote on a real cloud, read against that cloud's recorded replies. See README.md.
import { readFileSync } from "node:fs";
import { afterAll, describe, expect, test, vi } from "vitest";
import { conform } from "../../src/lifecycle/conform.ts";
import { mergeObserved } from "../../src/lifecycle/merge-observed.ts";
import { plan } from "../../src/lifecycle/plan.ts";
import { observe, refresh } from "../../src/lifecycle/read.ts";
import { Run } from "../../src/lifecycle/run.ts";
import { block } from "../../src/schema/field.ts";
import { isUnknown, isZero, mapValues, NOT_READ } from "../../src/schema/values.ts";
import { resources } from "../../src/services/index.ts";
import { isListed, KNOWN } from "../side-by-side/known.ts";
import { definitionOf, replaying, type Sample, storedIn } from "./replay.ts";
import { unlike } from "./unlike.ts";

const read = (path: string): string => readFileSync(new URL(path, import.meta.url), "utf8");
const samples = Object.values(import.meta.glob<Sample[]>("./states/*.json", { eager: true, import: "default" })).flat();

/** The replies date from the end of the apply. By then other resources had changed these, and no state knew. */
const CHANGED_SINCE: Record<string, RegExp> = {
  bgpvpn_v2: /^(networks|ports|routers)$/,
  blockstorage_volume_v3: /^(attachment|metadata\.(readonly|attached_mode))$/,
  compute_servergroup_v2: /^members$/,
  containerinfra_cluster_v1: /^(node_addresses|updated_at)$/,
  images_image_access_v2: /^(status|updated_at)$/,
  lb_listener_v2: /^default_pool_id$/,
  networking_floatingip_v2: /^(fixed_ip|port_id)$/,
  networking_port_v2: /^(device_id|device_owner|dns_name|dns_assignment\.\w+)$/,
  networking_qos_policy_v2: /^(revision_number|updated_at)$/,
  objectstorage_account_v1: /^(container_count|headers\.(Date|.*-Id|.*-Container-Count))$/,
  sharedfilesystem_sharenetwork_v2: /^(cidr|ip_version|network_type|segmentation_id)$/,
  vpnaas_service_v2: /^status$/,
};

// A recorded temporary URL must not expire while the recording is in use.
vi.setSystemTime(0);
afterAll(() => void vi.useRealTimers());

function unlisted(sample: Sample, ours) {
  const { fields } = definitionOf(sample);
  const type = sample.type.replace("openstack_", "");
  return unlike(sample.state, ours, block("", fields).spec).filter(({ path, peer, ours }) => {
    const isNews = CHANGED_SINCE[type]?.test(path) && !isZero(ours) && isZero(sample.config[path]);
    const what = `state ${type}.${path}`;
    return !isNews && !isListed({ what, where: sample.from, updated: !sample.created, values: [peer, ours] });
  });
}

test("every type that upstream has too has a state that upstream created", () => {
  const upstream = JSON.parse(read("upstream-schema.json"));
  const covered = new Set(samples.filter(({ created }) => created).map(({ type }) => type));
  expect([...resources.keys()].filter((type) => type in upstream && !covered.has(type))).toEqual([]);
});

test("every known difference quotes one row of the differences page", () => {
  const rows = read("../../docs/differences.md").split("\n");
  const quotes = KNOWN.map(({ row }) => row);
  expect(quotes.filter((quote) => rows.filter((row) => row.includes(quote)).length !== 1)).toEqual([]);
});

describe.each(samples.map((sample) => [sample.type, sample.from, sample] as const))("%s of %s", (_, __, sample) => {
  const definition = definitionOf(sample);
  const { fields } = definition;
  const config = conform(fields, sample.config);

  test("plans no changes, and keeps upstream's values", async () => {
    const { state, privateState, diagnostics } = await refresh(definition, replaying(sample), storedIn(sample));
    expect(diagnostics.filter(({ severity }) => severity === "error")).toEqual([]);
    expect(unlisted(sample, state)).toEqual([]);
    const { planned, replace, diagnostics: said } = plan(definition, { config, prior: state, privateState, env: {} });
    expect({ planned, replace, said }).toEqual({ planned: state, replace: [], said: [] });
  });

  if (!sample.created) return;

  test("gets upstream's values when we create it", async () => {
    const theirs = storedIn(sample);
    const { planned } = plan(definition, { config, prior: undefined, privateState: {}, env: {} });
    // The read knows the ids and names that upstream's did, so that it makes the recorded requests.
    const isSingle = (name) => isUnknown(planned[name]) && !Array.isArray(theirs.state[name]);
    const known = mapValues(planned, (value, name) => (isSingle(name) ? theirs.state[name] : value));
    const seen = await observe(definition, new Run(replaying(sample), sample.type, theirs).op, known);
    // Only the reply to the create tells the id, or a generated key.
    const isToldOnce = (name) => !(name in seen) || seen[name] === NOT_READ;
    const created = mapValues(planned, (value, name) => (isToldOnce(name) ? known[name] : value));
    expect(unlisted(sample, mergeObserved(fields, created, seen))).toEqual([]);
  });
});
