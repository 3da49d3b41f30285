import * as v from "valibot";
import { unlessFailed } from "../errors.ts";
import { SERVICES, type Service } from "../services.ts";
import { type RestClient, withShortTimeout } from "./client.ts";
import { highestMicroversion } from "./collection.ts";
import { maybeText } from "./shapes.ts";

const versions = v.array(v.object({ id: v.string(), version: maybeText, max_version: maybeText }));
/** Older releases of Designate nest the list. */
const versionList = v.object({ versions: v.union([versions, v.object({ values: versions })]) });

/** The API versions that a service lists at its root. `undefined` if it does not tell. */
export async function listedVersions(cloud: RestClient, service: Service): Promise<string[] | undefined> {
  const root = await cloud.once(`${service} versions`, () =>
    unlessFailed(withShortTimeout(cloud).request({ service, method: "GET", path: [], unversioned: true })),
  );
  if (!v.is(versionList, root?.body)) return undefined;
  const listed = Array.isArray(root.body.versions) ? root.body.versions : root.body.versions.values;
  const hasMicroversions = SERVICES[service].microversionHeaders !== undefined;
  return listed.flatMap(({ id, version, max_version }) =>
    hasMicroversions ? (version ?? max_version ?? []) : id.slice(1),
  );
}

export async function newestVersion(cloud: RestClient, service: Service): Promise<string | undefined> {
  const listed = (await listedVersions(cloud, service)) ?? [];
  // A gateway in front of a service may name the major version alone.
  return highestMicroversion(listed.filter((each) => /^\d+\.[1-9]\d*$/.test(each)));
}

export const isAtLeast = (version: string, least: string): boolean => highestMicroversion([least, version]) === version;
