import * as v from "valibot";
import type { Connection, Identity } from "../cloud/connection.ts";
import { ApiError, CloudError } from "../cloud/errors.ts";
import { isAtLeast } from "../cloud/rest/versions.ts";
import { SERVICES, type Service } from "../cloud/services.ts";
import { microversionNeeds } from "../services/doctor.ts";
import { serviceOfType } from "../services/index.ts";
import { abridged, type Finding, finding } from "./findings.ts";

/** The types that a folder uses. Those in `live` have objects that this login is known to manage. */
export interface Usage {
  types: readonly string[];
  live: readonly string[];
}

const range = v.object({ min_version: v.pipe(v.string(), v.nonEmpty()), version: v.pipe(v.string(), v.nonEmpty()) });
const versionList = v.object({ versions: v.array(v.unknown()) });

const ofService = (service: Service, types: readonly string[]): string[] =>
  types.filter((type) => serviceOfType.get(type) === service);

/** What a service says at its root, or `undefined` if it is there but will not say. */
async function askVersions(connection: Connection, service: Service, limitMs: number): Promise<unknown> {
  const deadline = Date.now() + limitMs;
  // Swift has no list of versions.
  const path = service === "object-store" ? ["info"] : [];
  try {
    return (await connection.request({ service, method: "GET", path, unversioned: true, deadline })).body;
  } catch (error) {
    // Gateways often close a service's root, and pass only what is below its version.
    if (error instanceof ApiError && error.status < 500) return undefined;
    throw error;
  }
}

function judgeVersions(service: Service, place: string, reply: unknown, usage: Usage): Finding {
  const needs = microversionNeeds[service];
  if (!needs) {
    return reply === undefined ? finding("note", `${place} does not show its versions.`) : finding("ok", place);
  }
  const offered = v.is(versionList, reply) ? reply.versions.findLast((each) => v.is(range, each)) : undefined;
  if (!offered) return finding("warning", `${place} does not show its microversions, so they were not checked.`);
  const listed = `${place}, microversions ${offered.min_version} to ${offered.version}`;
  const unmet = needs.filter(
    ({ version }) => !isAtLeast(version, offered.min_version) || !isAtLeast(offered.version, version),
  );
  if (unmet.length === 0) return finding("ok", listed);
  const broken = usage.types.filter((type) => unmet.some(({ types }) => types?.test(type)));
  const details = unmet.map(({ version, what }) => `lacks ${version}, needed for ${what}`);
  if (broken.length === 0) return finding("warning", listed, details);
  return finding("problem", listed, [...details, `This folder uses ${abridged(broken)}.`]);
}

async function checkService(connection: Connection, service: Service, usage: Usage, limitMs: number): Promise<Finding> {
  const name = `${SERVICES[service].title} (${service})`;
  const used = ofService(service, usage.types);
  const uses = used.length > 0 ? [`This folder uses ${abridged(used)}.`] : [];
  const isOffered = await connection.offers(service).catch(() => true);
  const absent = finding("note", `${name} is not offered.`);
  if (!isOffered && used.length === 0) return absent;
  try {
    const place = `${name} at ${await connection.endpoint(service)}`;
    return judgeVersions(service, place, await askVersions(connection, service, limitMs), usage);
  } catch (error) {
    if (!(error instanceof CloudError)) throw error;
    // A catalog may list a service that answers only "not implemented", as the sandbox's does.
    const exists = isOffered && !(error instanceof ApiError && error.status === 501);
    if (!exists && used.length === 0) return absent;
    // Modules often hold resources with `count = 0` for services that a cloud lacks.
    const stops = exists ? used.length > 0 : ofService(service, usage.live).length > 0;
    const said = exists ? "does not work" : "is not offered";
    return finding(stops ? "problem" : "warning", `${name} ${said}.`, [error.message, ...uses]);
  }
}

function checkRegions({ catalog }: Identity, region: string | undefined): Finding {
  const endpoints = catalog.flatMap((entry) => entry.endpoints);
  if (endpoints.length === 0) return finding("problem", "The token has no catalog: set a project to log in to.");
  const names = [...new Set(endpoints.flatMap((at) => at.region ?? at.regionId ?? []))].sort().join(", ");
  if (!region) return finding("ok", `Regions: ${names}. None is set, so each service's first endpoint is used.`);
  return endpoints.some((at) => at.region === region || at.regionId === region)
    ? finding("ok", `Regions: ${names}. Using ${region}.`)
    : finding("problem", `The region "${region}" is not in the catalog, which has: ${names}.`);
}

/** Asks every service at once, so that a silent one costs `limitMs` in all. */
export async function checkServices(connection: Connection, usage: Usage, limitMs: number): Promise<Finding[]> {
  const identity = await connection.identity();
  const services = Object.keys(SERVICES) as Service[];
  const known = services.flatMap((service) => SERVICES[service].types);
  const others = [...new Set(identity.catalog.map(({ type }) => type))].filter((type) => !known.includes(type));
  return [
    checkRegions(identity, connection.region),
    ...(await Promise.all(services.map((service) => checkService(connection, service, usage, limitMs)))),
    ...(others.length > 0 ? [finding("note", `Also in the catalog: ${others.sort().join(", ")}.`)] : []),
  ];
}
