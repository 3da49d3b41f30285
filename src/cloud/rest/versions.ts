import * as v from "valibot";
import { unlessFailed } from "../errors.ts";
import { SERVICES, type Service } from "../services.ts";
import { type RestClient, withShortTimeout } from "./client.ts";
import { highestMicroversion } from "./collection.ts";

const versionList = v.object({ versions: v.array(v.object({ id: v.string(), version: v.nullish(v.string()) })) });

/** The newest API version that a service lists at its root. `undefined` if it does not tell. */
export async function newestVersion(cloud: RestClient, service: Service): Promise<string | undefined> {
  const root = await cloud.once(`${service} versions`, () =>
    unlessFailed(withShortTimeout(cloud).request({ service, method: "GET", path: [], unversioned: true })),
  );
  if (!v.is(versionList, root?.body)) return undefined;
  const hasMicroversions = SERVICES[service].microversionHeaders !== undefined;
  const versions = root.body.versions.map(({ id, version }) => (hasMicroversions ? version : id.slice(1)));
  // A gateway in front of a service may name the major version alone.
  return highestMicroversion(versions.flatMap((each) => (each && /^\d+\.[1-9]\d*$/.test(each) ? each : [])));
}

export const isAtLeast = (version: string, least: string): boolean => highestMicroversion([least, version]) === version;
