import type { RestClient } from "../cloud/rest/client.ts";

/** Something that only some clouds have, such as a microversion or an extension. */
export interface Feature {
  /** Completes "It needs ...". */
  readonly name: string;
  /** Completes "It needs the feature, ...". `undefined` if the cloud has it, or does not tell. */
  absence(cloud: RestClient): Promise<string | undefined>;
}

/** A feature that a plan depends on. Without an argument, the whole type needs it. */
export interface FeatureUse {
  readonly feature: Feature;
  readonly argument?: string;
  /** What the user asked for, where that is less than the whole argument. */
  readonly what?: string | undefined;
}
