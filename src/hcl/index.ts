// The writer. The readers are read.ts and read-json.ts.
export * from "./document.ts";
export { identifier } from "./identifier.ts";
export { multilineList, writeHcl } from "./write.ts";
