// Keeps an object's segments in step with it: they arrive before it, expire with it, and go after it.
import type { Cloud } from "../../cloud/cloud.ts";
import { CloudError, OutcomeUnknownError } from "../../cloud/errors.ts";
import { without } from "../../kit/members.ts";
import type { Op } from "../../schema/operations.ts";
import { at, head, type SwiftHeaders } from "./api.ts";
import { deleteSegments, expireSegments, type Home, type SegmentedUpload, segmentsOf } from "./segments.ts";

/** How long to spend on segments after a failure or an interrupt. */
const TIDYING_MS = 20_000;

export function keepsVersions(container: SwiftHeaders): boolean {
  const enabled = container["x-versions-enabled"]?.toLowerCase() === "true";
  return enabled || Boolean(container["x-versions-location"] || container["x-history-location"]);
}

/** Runs a write or a delete of an object. `next` has the segments that the write needs. */
export async function withSegments(
  { cloud, warn }: Op,
  home: Home,
  before: SwiftHeaders | undefined,
  next: SegmentedUpload | undefined,
  change: () => Promise<unknown>,
): Promise<void> {
  const had = segmentsOf(home, before);
  if (had.length === 0 && !next) return void (await change());
  const tidy = async (through: Cloud, hasFailed: boolean): Promise<void> => {
    const now = await head(through, at(home.container_name, home.name));
    const inUse = segmentsOf(home, now);
    // An earlier version of the object still needs its own.
    const versioned = had.length > 0 && keepsVersions((await head(through, at(home.container_name))) ?? {});
    await deleteSegments(through, home, without([...(versioned ? [] : had), ...(next?.names ?? [])], inUse));
    const expiredAt = next ? undefined : before?.["x-delete-at"];
    if (!hasFailed && now?.["x-delete-at"] !== expiredAt) await expireSegments(through, home, now);
  };
  // The object itself is as it should be, so what goes wrong here must not lose its id.
  const report = (error: unknown): void => {
    if (!(error instanceof CloudError)) throw error;
    const folders = [had[0], next?.names[0]].flatMap((name) => name?.replace(/\d+$/, "") ?? []).join(" and ");
    warn(
      `The segments of ${home.container_name}/${home.name} may be left behind, or expire at another time. See ${folders}\n${error.message}`,
    );
  };
  try {
    await next?.sendSegments();
    await change();
  } catch (error) {
    // A manifest whose reply was lost may still arrive.
    if (error instanceof OutcomeUnknownError) report(error);
    else await tidy(cloud.withTimeout(TIDYING_MS), true).catch(report);
    throw error;
  }
  await tidy(cloud, false).catch(report);
}
