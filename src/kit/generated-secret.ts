import type { Cloud } from "../cloud/cloud.ts";
import type { Body } from "../cloud/collection.ts";
import type { Created } from "../cloud/creation.ts";
import { CloudError } from "../cloud/errors.ts";

const MOST_GENERATIONS = 5;
const DISCARD_MS = 30_000;

interface Generation {
  /** For messages: what only the reply holds, and a word for the object. */
  readonly secret: string;
  readonly holder: string;
  create(): Promise<Created>;
  discard(cloud: Cloud, id: string): Promise<void>;
}

/** Gives a create's reply. Only that holds a generated secret, so an object without it is deleted and made again. */
export async function createForSecret(cloud: Cloud, { secret, holder, create, discard }: Generation): Promise<Body> {
  const lost = `The ${secret} was lost with the reply`;
  for (let generation = 1; ; generation++) {
    const { id, object, recovered } = await create();
    if (!recovered) return object;
    // It is deleted even after an interrupt, since nobody could use it.
    await discard(cloud.aside(DISCARD_MS), id).catch((error: Error) => {
      throw new CloudError(`${lost}. Delete the ${holder} before you apply again: ${error.message}`);
    });
    if (generation === MOST_GENERATIONS)
      throw new CloudError(`${lost} ${generation} times. The ${holder} was deleted.`);
  }
}
