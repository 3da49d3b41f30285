// Writes a static provider network mirror under upstream's address. What it has once offered never changes, since lock
// files hold its checksums.
import { existsSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { parseJson } from "../cloud/json.ts";
import { UPSTREAM_ADDRESSES } from "../engine-cli/overrides.ts";
import { readText } from "../engine-cli/text-files.ts";
import { Changes } from "../install/changes.ts";
import { ownPackage, type Package, releasePackage } from "./packages.ts";

/** The upstream series whose schema we have. */
const SERIES = "3.4";
/** Upstream's patch numbers are all below this. */
const FIRST_PATCH = 1000;

const indexShape = v.object({ versions: v.record(v.string(), v.object({})) });
const archive = v.object({ url: v.string(), hashes: v.array(v.string()) });
const versionShape = v.object({ archives: v.record(v.string(), archive) });

export interface MirrorOptions {
  /** Release zips, in place of this package's provider. */
  readonly from?: readonly string[] | undefined;
  /** Further series, such as `3.0`, or exact versions, such as `3.4.0`. */
  readonly also?: readonly string[] | undefined;
}

export interface Offer {
  readonly version: string;
  readonly release: string;
  readonly platforms: string[];
  /** `kept` if the mirror has another build under that version. */
  readonly outcome: "added" | "unchanged" | "kept";
}

/** A patch number that upstream never has, and that rises with the release: 0.2.1 gives 2001. */
function patchOf(release: string): number {
  const numbers = /^(\d+)\.(\d{1,3})\.(\d{1,3})$/.exec(release)?.slice(1).map(Number);
  if (!numbers) throw new Error(`A mirror takes only releases such as 1.2.3, and this is ${release}.`);
  return numbers.reduce((patch, number) => patch * FIRST_PATCH + number);
}

function read<T>(path: string, shape: v.GenericSchema<unknown, T>): T | undefined {
  if (!existsSync(path)) return undefined;
  const { success, output } = v.safeParse(shape, parseJson(readText(path)));
  if (!success) throw new Error(`${path} is damaged.`);
  return output;
}

function addTo(changes: Changes, out: string, address: string, added: Package, also: readonly string[]): Offer[] {
  const { release, platforms, hash, zip } = added;
  const path = (name: string): string => join(out, address, `${name}.json`);
  const write = (name: string, content: object): boolean =>
    changes.write(path(name), `${JSON.stringify(content, null, 2)}\n`);
  const index = read(path("index"), indexShape)?.versions ?? {};
  const archivesOf = (version: string): Record<string, v.InferOutput<typeof archive>> =>
    read(path(version), versionShape)?.archives ?? {};
  const prefix = "../../../packages/stackwright_";
  const foreign = Object.keys(index).find((each) =>
    Object.values(archivesOf(each)).some(({ url }) => !url.startsWith(prefix)),
  );
  if (foreign) throw new Error(`${path(foreign)} offers another provider than Stackwright. Use a folder of its own.`);

  const earlierSeries = Object.keys(index).flatMap((version) => /^(\d+\.\d+)\.\d{4,}$/.exec(version)?.[1] ?? []);
  const wanted = [...new Set([SERIES, ...earlierSeries, ...also])];
  const versions = wanted.map((each) => (each.split(".").length === 2 ? `${each}.${patchOf(release)}` : each));
  const url = `${prefix}${release}_${Buffer.from(hash.slice(3), "base64").toString("hex", 0, 6)}.zip`;
  const offers = versions.map((version): Offer => {
    const archives = archivesOf(version);
    const isOtherRelease = Object.values(archives).some((each) => !each.url.startsWith(`${prefix}${release}_`));
    const missing = isOtherRelease ? [] : platforms.filter((platform) => !archives[platform]);
    if (missing.length === 0) {
      const isSame = platforms.every((platform) => archives[platform]?.hashes.includes(hash));
      return { version, release, platforms: [...platforms], outcome: isSame ? "unchanged" : "kept" };
    }
    changes.write(join(out, address, url), zip);
    write(version, {
      archives: { ...archives, ...Object.fromEntries(missing.map((each) => [each, { url, hashes: [hash] }])) },
    });
    return { version, release, platforms: missing, outcome: "added" };
  });
  // The index comes last, so that a server which is already up never lists what it cannot serve.
  write("index", { versions: { ...index, ...Object.fromEntries(versions.map((version) => [version, {}])) } });
  return offers;
}

export function writeMirror(out: string, { from = [], also = [] }: MirrorOptions): Promise<Offer[]> {
  const wrong = also.find((each) => !/^(0|[1-9]\d*)(\.(0|[1-9]\d*)){1,2}$/.test(each));
  if (wrong !== undefined)
    throw new Error(`"${wrong}" is neither a series, such as 3.0, nor a version, such as 3.4.0.`);
  const packages = from.length > 0 ? from.map(releasePackage) : [ownPackage()];
  return Changes.allOrNone(async (changes) =>
    // Both hosts get the same offers, so only the first's are reported.
    packages.flatMap((each) => UPSTREAM_ADDRESSES.map((address) => addTo(changes, out, address, each, also))[0] ?? []),
  );
}
