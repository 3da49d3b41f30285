import type { Cloud } from "../../cloud/cloud.ts";
import { ApiError, CloudError, unlessGone } from "../../cloud/errors.ts";
import { at, type Entry, entriesOf, head, write } from "./api.ts";

const PAGE_SIZE = 1000;
const DELETES_AT_ONCE = 16;
const SAMPLE_SIZE = 3;
/** How long a container may still count deleted objects. */
const LISTING_LAG_MS = 30_000;

const isNotEmpty = (error: unknown): boolean => error instanceof ApiError && error.status === 409;

const removeEmpty = (cloud: Cloud, container: string): Promise<void> =>
  unlessGone(write(cloud, "DELETE", at(container)));

async function removeEntries(cloud: Cloud, container: string, entries: readonly Entry[]): Promise<void> {
  const waiting = entries.values();
  const work = async (): Promise<void> => {
    for (const { name, version_id } of waiting) {
      await unlessGone(write(cloud, "DELETE", at(container, name), {}, { query: { "version-id": version_id } }));
    }
  };
  await Promise.all(Array.from({ length: DELETES_AT_ONCE }, work));
}

/**
 * It may take several passes: a page that ends within an object's versions skips the rest, and a delete may restore a
 * version.
 */
export function removeWithContents(cloud: Cloud, container: string): Promise<void> {
  return cloud.deadline.retry(isNotEmpty, async () => {
    for (let marker: string | undefined; ; ) {
      const entries = await entriesOf(cloud, container, PAGE_SIZE, marker);
      await removeEntries(cloud, container, entries);
      if (entries.length < PAGE_SIZE) return removeEmpty(cloud, container);
      marker = entries.at(-1)?.name;
    }
  });
}

function notEmpty(entries: readonly Entry[]): CloudError {
  const names = [...new Set(entries.map(({ name }) => JSON.stringify(name)))];
  return new CloudError(
    `The container still holds objects or their old versions${names.length > 0 ? `, such as ${names.join(", ")}` : ""}. ` +
      "Delete them, or set force_destroy = true and apply that first.",
  );
}

/** A listing lags behind deletes, so a refusal is final at once only if a listed object is really there. */
export async function removeIfEmpty(cloud: Cloud, container: string): Promise<void> {
  let listed: Entry[] = [];
  const attempt = (): Promise<void> =>
    removeEmpty(cloud, container).catch(async (error: unknown) => {
      if (!isNotEmpty(error)) throw error;
      listed = await entriesOf(cloud, container, SAMPLE_SIZE);
      const looks = listed.map(({ name, version_id }) =>
        head(cloud, at(container, name), { "version-id": version_id }),
      );
      throw (await Promise.all(looks)).some(Boolean) ? notEmpty(listed) : error;
    });
  await cloud.deadline.retry(isNotEmpty, attempt, cloud.connection.scaled(LISTING_LAG_MS)).catch((error: unknown) => {
    throw isNotEmpty(error) ? notEmpty(listed) : error;
  });
}
