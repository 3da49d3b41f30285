export { attribute, type Body, blankLine, block, comment, type Expression, reference } from "./document.ts";
export { identifier } from "./identifier.ts";
export { writeHcl } from "./write.ts";
