// All that `converge` takes from the services. The provider does not load it.
import type { Kind } from "../schema/kind.ts";
import * as kinds from "./kinds.ts";

export { subnetPoolStore as store } from "./network/stack-store.ts";

export const KINDS: readonly Kind[] = Object.values(kinds);

/** The names of the kinds that have `addresses`. */
export type KindWithAddresses = Extract<(typeof kinds)[keyof typeof kinds], { addresses: string }>["kind"];
