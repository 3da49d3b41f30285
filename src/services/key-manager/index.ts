// The manifest: every export is one of the service's definitions.

export { container } from "./container.ts";
export { ephemeralSecret } from "./ephemeral-secret.ts";
export { containerLookup, secretLookup } from "./lookups.ts";
export { order } from "./order.ts";
export { secret } from "./secret.ts";
