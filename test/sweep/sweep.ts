import { createHash } from "node:crypto";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { inject } from "vitest";
import type { Fault, LoggedRequest, Snapshot } from "../../src/sandbox/index.ts";
import { denial, faultsFor, isLogin, placeNamer } from "./faults.ts";
import type { Operation, Result } from "./operation.ts";
import { meetRival } from "./rival.ts";
import type { Tally } from "./tally.ts";

/** A Swift account exists before it has a row. */
const idsIn = ({ rows: { swift_accounts: _, ...rows } }: Snapshot): string[] =>
  Object.values(rows).flatMap((table) => table.map(({ id }) => id));

/** Whether the request is about an object that this operation made. A key pair goes by its name. */
function followsCreate(operation: Operation, clean: Result, { method, path, accepted }: LoggedRequest): boolean {
  const old = new Set(idsIn(operation.before));
  const made = idsIn(clean.cloud).filter((id) => !old.has(id));
  if (operation.name === "create openstack_compute_keypair_v2") made.push(clean.state.name);
  return accepted && method !== "DELETE" && path.split("/").some((segment) => made.includes(segment));
}

/** The first request at each place. */
function placesIn(requests: LoggedRequest[]): Map<string, LoggedRequest> {
  const places = new Map<string, LoggedRequest>();
  const name = placeNamer();
  for (const request of requests) {
    const place = name(request);
    if (!places.has(place)) places.set(place, request);
  }
  return places;
}

/** Whether this is the first claim on `work` by any worker of this test run. */
function claim(work: string): boolean {
  const mark = createHash("sha256").update(work).digest("hex");
  return mkdirSync(join(inject("runFolder"), `swept-${mark}`), { recursive: true }) !== undefined;
}

/**
 * The requests that no similar operation has swept yet, since most scenarios begin with the same network. Two reads are
 * similar if their operations make the same requests. Two writes must also send the same fields. The first repeat of a
 * write in a scenario is swept again, since its object could be mistaken for the earlier one.
 */
function newPlaces(operation: Operation, clean: Result, tally: Tally): [string, LoggedRequest][] {
  const places = [...placesIn(clean.requests)];
  const writes = places.filter(([, request]) => request.method !== "GET" && !isLogin(request));
  const route = [operation.name, ...places.map(([place]) => place)].join();
  const bodies = writes.map(([, { body }]) => body);
  const kind = route + JSON.stringify(bodies, (_, value) => (typeof value === "string" ? value !== "" : value));
  const isRepeat = tally.kinds.has(kind);
  tally.kinds.add(kind);
  return places.filter(([place, request]) => {
    if (isLogin(request)) return claim(place);
    return claim(request.method === "GET" ? `${place} ${route}` : `${place} ${kind} ${isRepeat}`);
  });
}

/** Runs the operation with the fault at that place. Undefined if the run, such as one with fewer polls, never came there. */
async function strike(operation: Operation, place: string, fault: Fault): Promise<Result | undefined> {
  const name = placeNamer();
  let struck = false;
  const when = (request: LoggedRequest): boolean => {
    if (struck || name(request) !== place) return false;
    struck = true;
    return fault.when?.(request) ?? true;
  };
  const result = await operation.run({ ...fault, when });
  return struck ? result : undefined;
}

/** Tries each chosen fault at each place of the operation. It leaves the cloud as a run without faults does. */
export async function sweep(operation: Operation, tally: Tally, chosen: (label: string) => boolean): Promise<Result> {
  const clean = await operation.run();
  if (clean.errors.length > 0) return clean;
  const places = newPlaces(operation, clean, tally);
  if (places.length > 0) tally.counts.operations++;
  for (const [place, request] of places) {
    const faults = faultsFor(request);
    if (followsCreate(operation, clean, request)) faults.push(["the service's 404", denial(request)]);
    for (const [kind, fault] of faults) {
      const label = `${operation.name}: ${kind} at ${place}`;
      const result = chosen(label) && (await strike(operation, place, fault));
      if (result) tally.addRun(label, operation.judge(clean, result));
      if (result?.imported) tally.counts["look-alikes named"]++;
    }
  }
  const create = clean.requests.find((request) => request.method !== "GET" && !isLogin(request));
  const [place] = places.find(([, request]) => request === create) ?? [];
  const label = `${operation.name}: a rival at ${place}`;
  if (place && operation.name.startsWith("create") && chosen(label)) {
    const findings = await meetRival(operation, (fault) => strike(operation, place, fault));
    if (findings) {
      tally.addRun(label, findings);
      tally.counts.rivals++;
    }
  }
  clean.cloud.restore();
  return clean;
}
