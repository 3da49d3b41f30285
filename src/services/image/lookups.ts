import type { Query } from "../../cloud/connection.ts";
import { idList } from "../../kit/id-list.ts";
import { lookup } from "../../kit/lookup.ts";
import { pattern, patternTest } from "../../kit/text-fields.ts";
import { bool, int, string } from "../../schema/field.ts";
import type { State } from "../../schema/inferred.ts";
import { type Image, nameFilter } from "./api.ts";
import { image } from "./image.ts";
import { propertiesOf } from "./properties.ts";

const SORT_KEYS = ["name", "status", "container_format", "disk_format", "size", "id", "created_at", "updated_at"];
/** Glance's own page is 25 images. It lowers this to the operator's cap. */
const PAGE_SIZE = 1000;

const filters = ["visibility", "owner", "container_format", "disk_format"] as const;

const fields = {
  name: string("Its exact name.").conflicts("name_regex"),
  name_regex: pattern("A pattern that its name must contain."),
  tag: string("A tag that it must have.").providerOnly(),
  tags: string("Tags that it must all have.").set(),
  properties: string("Properties that it must all have.").map().providerOnly(),
  hidden: bool("Whether to search the hidden images instead of the others.").default(false).providerOnly(),
  member_status: string("For shared images, this project's answer to the offer.")
    .oneOf("accepted", "pending", "rejected", "all")
    .providerOnly(),
  size_min: int("Its least size, in bytes.").whenEmpty({ zero: "unset" }).providerOnly(),
  size_max: int("Its greatest size, in bytes.").whenEmpty({ zero: "unset" }).providerOnly(),
  sort: string("The order, as `key:asc` or `key:desc` terms separated by commas.")
    .default("name:asc")
    .providerOnly()
    .check((text) =>
      text.split(",").every((term) => SORT_KEYS.includes(term.trim().replace(/:(asc|desc)$/, "")))
        ? undefined
        : `must be terms of the form key:asc or key:desc, with keys among ${SORT_KEYS.join(", ")}`,
    ),
};
type Want = State<typeof fields>;

function query({ name, tag, tags, hidden, member_status, size_min, size_max, sort }: Want): Query {
  return {
    name: name && nameFilter(name),
    status: "active",
    tags: undefined,
    tag: tag ? [...tags, tag] : tags,
    os_hidden: hidden || undefined,
    member_status,
    size_min,
    size_max,
    sort,
    limit: PAGE_SIZE,
  };
}

function matching(rows: Image[], { name_regex, properties }: Want): Image[] {
  const fitsPattern = patternTest(name_regex);
  const wanted = Object.entries(properties);
  return rows.filter(
    (row) => (!name_regex || (row.name && fitsPattern(row.name))) && wanted.every(([key, value]) => row[key] === value),
  );
}

const createdAt = ({ created_at }: Image): number => Date.parse(created_at ?? "");

export const imageLookup = lookup(image, {
  doc: "Finds one active image.",
  filters,
  outputs: [
    "min_disk_gb",
    "min_ram_mb",
    "protected",
    "checksum",
    "size_bytes",
    "metadata",
    "created_at",
    "updated_at",
    "file",
    "schema",
  ],
  fields: {
    ...fields,
    tags: string("Tags that it must all have. It gives all its tags.").set().auto().widened(),
    most_recent: bool("Takes the newest of several matches.").default(false).providerOnly(),
  },
  query,
  refine(rows, { want, warn }) {
    const matches = matching(rows, want);
    // Existing modules pass default properties beside the name that their user chose.
    if (want.name && rows.length === 1 && matches.length === 0) {
      warn(`The only image named ${JSON.stringify(want.name)} is used, though it lacks the given properties.`);
      return rows;
    }
    return want.most_recent ? matches.sort((a, b) => createdAt(a) - createdAt(b)).slice(-1) : matches;
  },
  read: (row) => ({ properties: propertiesOf(row) }),
});

export const imageIds = idList("openstack_images_image_ids_v2", image, {
  doc: "Lists the ids of active images.",
  filters,
  fields,
  query,
  refine: (rows, { want }) => matching(rows, want),
  separator: ",",
});
