import { resources } from "../../src/services/index.ts";
import { compareStep, type Difference } from "./compare.ts";
import { explains, isListed, KNOWN } from "./known.ts";
import { load, loadAll, type Recording, wentWrong } from "./recording.ts";

function show({ what, where, values }: Difference): string {
  const [one, other] = values.map((value) => JSON.stringify(value));
  return `  ${what}: ${one} | ${other}\n      ${where}`;
}

function whyStopped({ title, steps }: Recording): string[] {
  const last = steps.at(-1);
  if (!last || !wentWrong(last)) return [];
  return [`  ${title}, step ${steps.length}: ${last.errors[0]?.replace(/\s+/g, " ").slice(0, 200)}`];
}

function section(heading: string, lines: string[]): void {
  if (lines.length > 0) console.log(`\n${heading}\n${lines.join("\n")}`);
}

/** Prints the comparison of all recordings. False if a difference is not listed, or a listed one is gone. */
export function report(folder: string, isComplete: boolean): boolean {
  const peers = loadAll(folder, "peer");
  const steps: Difference[][] = [];
  const broken: string[] = [];
  for (const peer of peers) {
    const ours = load(folder, peer.title, "ours");
    const playable = peer.steps.filter((step) => !wentWrong(step)).length;
    const played = Math.min(playable, ours?.steps.length ?? 0);
    if (played < playable) broken.push(`  ${peer.title}: ours played ${played} of ${playable} steps`);
    if (peer.steps.length < peer.stepCount && whyStopped(peer).length === 0) broken.push(`  ${peer.title}: broke off`);
    for (let index = 0; index < played; index++) steps.push(compareStep(peer, ours as Recording, index));
  }

  const unlisted = steps.flat().filter((difference) => !isListed(difference));
  const stale = KNOWN.filter((entry) => isComplete && !steps.flat().some((each) => explains(entry, each)));
  const identical = steps.filter((found) => found.length === 0).length;
  const listed = steps.filter((found) => found.length > 0 && found.every(isListed)).length;
  const applied = peers.flatMap(({ steps }) => steps).filter(({ outcome }) => outcome === "applied");
  const types = new Set(
    applied.flatMap(({ instances }) => instances.map(({ address }) => /^(data\.)?\w+/.exec(address)?.[0])),
  );
  const resourceTypes = [...types].filter((type) => resources.has(type as string)).length;

  section("The peer cannot go on:", peers.flatMap(whyStopped));
  section("Not played to the end:", broken);
  section("Differences that are not listed (peer | ours; for a plan, before | after):", unlisted.map(show));
  section(
    "Listed differences that no longer occur:",
    stale.map(({ what }) => `  ${what}`),
  );
  const counts = {
    scenarios: peers.length,
    "resource types": resourceTypes,
    "data sources": types.size - resourceTypes,
    "steps compared": steps.length,
    identical,
    "with listed differences only": listed,
    "with unlisted differences": steps.length - identical - listed,
    "steps that the peer cannot run": peers.reduce((sum, { stepCount }) => sum + stepCount, 0) - steps.length,
  };
  section(
    "Side by side:",
    Object.entries(counts).map(([name, count]) => `${String(count).padStart(5)} ${name}`),
  );
  return unlisted.length + stale.length + broken.length === 0;
}
