import type { ResourceDefinition } from "../schema/definition.ts";

/** For a type whose object is the data, with its `size` in GB. No update erases it. */
export const erasesItself =
  (what: string): ResourceDefinition["erases"] =>
  async (_cloud, { id, size }, after) =>
    after ? [] : [{ what, id: String(id), sizeGb: typeof size === "number" ? size : undefined }];
