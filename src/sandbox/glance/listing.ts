import { notModelled } from "../core/errors.ts";
import type { Json } from "../core/json.ts";
import { listPage } from "../core/listing.ts";
import { VISIBILITIES } from "./attributes.ts";
import { refusal } from "./errors.ts";
import type { Call, Image } from "./state.ts";

const DEFAULT_LIMIT = 25;
const SORT_KEYS = ["name", "status", "container_format", "disk_format", "size", "id", "created_at", "updated_at"];
const NOT_FILTERS = ["limit", "marker", "sort", "sort_key", "sort_dir", "member_status"];

function operands(expression: string): string[] {
  const [, operator = "eq", rest = ""] = expression.match(/^(?:([^:]*):)?(.*)$/s) ?? [];
  if (operator === "eq") return [rest];
  if (operator !== "in") throw refusal(400, "Unable to filter by unknown operator.");
  return (rest.match(/"[^"]*"|[^,]+/g) ?? []).map((each) => each.replace(/^"(.*)"$/, "$1"));
}

function filter(key: string, value: string): (image: Image) => boolean {
  if (key === "tag") return ({ tags }) => tags.includes(value);
  if (key === "size_min") return ({ size }) => size !== null && size >= Number(value);
  if (key === "size_max") return ({ size }) => size !== null && size <= Number(value);
  if (key === "os_hidden") return (image) => String(image.os_hidden) === value.toLowerCase();
  if (key === "created_at" || key === "updated_at") throw notModelled(`Filtering images by ${key}`);
  if (key === "visibility" && value === "all") return () => true;
  if (key === "visibility" && !VISIBILITIES.includes(value)) throw refusal(400, `Invalid visibility value: ${value}`);
  const wanted = /^(id|name|status|container_format|disk_format)$/.test(key) ? operands(value) : [value];
  return (image) => Object.hasOwn(image, key) && wanted.includes(String(image[key]));
}

function order(query: URLSearchParams): (a: Image, b: Image) => number {
  const directions = query.getAll("sort_dir");
  const separate = query.getAll("sort_key").map((key, at) => `${key}:${directions[at] ?? directions[0] ?? "desc"}`);
  const terms = [...(query.get("sort")?.split(",") ?? separate), "created_at", "id"].map((term) => {
    const [key = "", direction = "desc"] = term.trim().split(":");
    if (!SORT_KEYS.includes(key)) {
      throw refusal(400, `Invalid sort key: ${key}. It must be one of the following: ${SORT_KEYS.join(", ")}.`);
    }
    if (direction !== "asc" && direction !== "desc") throw refusal(400, `Invalid sort direction: ${direction}`);
    return { key, sign: direction === "asc" ? 1 : -1 };
  });
  const compare = (a: unknown, b: unknown): number =>
    typeof a === "number" ? a - Number(b) : String(a ?? "").localeCompare(String(b ?? ""), "en");
  return (a, b) => terms.reduce((result, { key, sign }) => result || sign * compare(a[key], b[key]), 0);
}

export function listImages({ db, query, caller, pageSize }: Call): Json {
  const limit = Math.min(Number(query.get("limit") ?? DEFAULT_LIMIT), pageSize);
  if (!Number.isInteger(limit) || limit < 0) throw refusal(400, "limit param must be a positive integer");
  const marker = query.has("marker") ? db.find(String(query.get("marker")), caller) : undefined;
  if (query.has("marker") && !marker) throw refusal(400, `No image found with ID ${query.get("marker")}`);

  const filters = [...query].filter(([key]) => !NOT_FILTERS.includes(key)).map(([key, value]) => filter(key, value));
  if (!query.has("os_hidden")) filters.push((image) => !image.os_hidden);
  if (!query.has("visibility")) filters.push((it) => it.visibility !== "community" || it.owner === caller.projectId);
  const rows = db.images.all().filter((image) => db.find(image.id, caller));
  const selection = { rows, limit, rowTests: filters, order: { compare: order(query), marker } };
  const { entries, next } = listPage(selection, (image) => image);
  const images = entries.map(({ view }) => view);

  const link = new URLSearchParams([...query].filter(([key]) => key !== "marker"));
  const first = link.size > 0 ? `/v2/images?${link}` : "/v2/images";
  if (next) link.set("marker", next);
  return { images, first, schema: "/v2/schemas/images", next: next && `/v2/images?${link}` };
}
