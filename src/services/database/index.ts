// The manifest: every export is one of the service's definitions.
export { configuration } from "./configuration.ts";
export { database } from "./database.ts";
export { instance } from "./instance.ts";
export { user } from "./user.ts";
