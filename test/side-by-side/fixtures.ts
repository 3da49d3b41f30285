// Keeps, for each type, enough of the peer's states to show every argument that a scenario gave it.
import { writeFileSync } from "node:fs";
import { homedir, hostname, tmpdir } from "node:os";
import { isBlank, isRecord } from "../../src/schema/values.ts";
import type { Sample } from "../compat/replay.ts";
import type { Json } from "../support/http.ts";
import { ENCODED_PEM } from "./mask.ts";
import { loadAll, type Observed } from "./recording.ts";

const STATES = new URL("../compat/states/", import.meta.url);

/** The arguments that are set, with the value of a flag, since each way is a case of its own. */
function argumentsIn(value: Json, path = ""): string[] {
  if (isBlank(value)) return [];
  if (Array.isArray(value)) return value.flatMap((each) => argumentsIn(each, path));
  if (isRecord(value)) return Object.entries(value).flatMap(([name, each]) => argumentsIn(each, `${path}.${name}`));
  return [typeof value === "boolean" ? `${path}=${value}` : path];
}

/** Secrets that the cloud drew, by attribute. */
const GENERATED: Record<string, RegExp> = { secret: /^[0-9a-f]{32}$/, key: /^[A-Z0-9]{8}$/, auth_password: /./ };

function scrub(key: string, value: Json): Json {
  if (key === "links") return undefined;
  if (key === "config") return Object.fromEntries(Object.entries(value).filter(([, each]) => each !== null));
  if (typeof value !== "string") return value;
  if (value.includes("PRIVATE KEY")) return "a private key";
  if (GENERATED[key]?.test(value)) return "generated";
  return value
    .replace(/(?<=temp_url_sig=)\w+/, "generated")
    .replace(ENCODED_PEM, "generated")
    .replace(/^ssh-rsa \S+/, "ssh-rsa generated")
    .replace(`${tmpdir()}/`, "/scratch/")
    .replace(`${homedir()}/`, "/home/me/")
    .replace(new RegExp(`\\b${hostname()}\\b`, "g"), "host");
}

/** Leaves out resources whose plan is not empty, such as for drift that only we see. The comparison checks those. */
function settled({ samples, instances, plans }: Observed): Sample[] {
  const changing = instances.filter(({ address }) => plans.ours?.changes[address]);
  return samples.filter(({ type, state }) => !changing.some((it) => it.type === type && it.attributes.id === state.id));
}

export function writeFixtures(recordings: string): void {
  const samples = loadAll(recordings, "peer").flatMap(({ steps }) => steps.flatMap(settled));
  for (const type of new Set(samples.map((sample) => sample.type))) {
    const cases = samples
      .filter((sample) => sample.type === type)
      .map((sample) => ({ sample, shows: argumentsIn(sample.config) }))
      .sort((a, b) => b.shows.length - a.shows.length);
    const barest = cases.findLast(({ sample }) => sample.created);
    const shown = new Set<string>();
    const kept = cases.filter((each) => {
      const before = shown.size;
      for (const argument of [...each.shows, `created=${each.sample.created}`]) shown.add(argument);
      return shown.size > before || each === barest;
    });
    const lines = kept.map(({ sample }) => JSON.stringify(sample, scrub));
    writeFileSync(new URL(`${type.replace("openstack_", "")}.json`, STATES), `[\n${lines.join(",\n")}\n]\n`);
  }
}
