// The manifest: every export is one of the service's definitions.

export { account } from "./account.ts";
export { container } from "./container.ts";
export { object } from "./object.ts";
export { temporaryUrl } from "./temporary-url.ts";
