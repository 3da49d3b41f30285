// The manifest: every export is one of the service's definitions.

export { imageAccess, imageAccessAccept } from "./access.ts";
export { image } from "./image.ts";
export { imageIds, imageLookup } from "./lookups.ts";
