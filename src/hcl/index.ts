export * from "./document.ts";
export { identifier } from "./identifier.ts";
export { writeHcl } from "./write.ts";
