// The manifest: every export is one of the service's definitions.
export { stack } from "./stack.ts";
