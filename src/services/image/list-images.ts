import type { Query } from "../../cloud/connection.ts";
import { listedOnce } from "../../kit/rest-listing.ts";
import type { ListOp } from "../../schema/listing.ts";
import { type Image, images } from "./api.ts";

/** Glance lists the hidden images apart from the others. */
export async function listImages(op: ListOp, query: Query = {}): Promise<Image[]> {
  const lists = [query, { ...query, os_hidden: true }].map((listQuery) => listedOnce(op, { ...images, listQuery }));
  // A Glance that is too old to hide images may ignore the filter.
  return [...new Map((await Promise.all(lists)).flat().map((image) => [image.id, image])).values()];
}
