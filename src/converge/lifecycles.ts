export const WRITING = ["sync", "warn-if-insufficient-access"] as const;
export const READING = ["ignore", "exists-and-validates", "exists-and-warn-if-changes"] as const;

/**
 * - `sync`: create or update it.
 * - `warn-if-insufficient-access`: as `sync`, but a 403 is a warning.
 * - `ignore`: neither compare nor write it. It is looked up only if another object refers to it.
 * - `exists-and-validates`: it must exist and match.
 * - `exists-and-warn-if-changes`: it must exist, and a difference is a warning.
 */
export type Lifecycle = (typeof WRITING)[number] | (typeof READING)[number];
