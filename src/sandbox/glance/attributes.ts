import { randomUUID } from "node:crypto";
import { isObject, type Json } from "../core/json.ts";
import type { Caller } from "../core/service.ts";
import { now } from "../core/time.ts";
import { refusal } from "./errors.ts";
import { blankImage, type Image } from "./state.ts";

type Test = (value: unknown) => boolean;

const isShortText: Test = (value) => typeof value === "string" && value.length <= 255;
const isFlag: Test = (value) => typeof value === "boolean";
const isCount: Test = (value) => Number.isInteger(value) && Number(value) >= 0;
const nullOr =
  (choices: string): Test =>
  (value) =>
    value === null || choices.split(" ").includes(String(value));

export const VISIBILITIES = ["public", "private", "shared", "community"];

const WRITABLE = new Map<string, Test>([
  ["id", (value) => /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(String(value))],
  ["name", (value) => value === null || isShortText(value)],
  ["owner", isShortText],
  ["visibility", (value) => VISIBILITIES.includes(String(value))],
  ["protected", isFlag],
  ["os_hidden", isFlag],
  ["min_disk", isCount],
  ["min_ram", isCount],
  ["tags", (value) => Array.isArray(value) && value.every(isShortText)],
  ["container_format", nullOr("ami ari aki bare ovf ova docker compressed")],
  ["disk_format", nullOr("ami ari aki vhd vhdx vmdk raw qcow2 vdi iso ploop")],
]);

const READ_ONLY =
  /^(created_at|updated_at|status|checksum|size|virtual_size|direct_url|self|file|schema|stores|os_hash_(algo|value))$/;

function checkName(key: string): void {
  if (READ_ONLY.test(key)) throw refusal(403, `Attribute '${key}' is read-only.`);
  if (/^(os_glance|(location|deleted|deleted_at)$)/.test(key)) throw refusal(403, `Attribute '${key}' is reserved.`);
}

function checked(key: string, value: unknown, caller: Caller): unknown {
  checkName(key);
  if (!(WRITABLE.get(key)?.(value) ?? typeof value === "string")) {
    throw refusal(400, `Provided object does not match schema 'image': ${JSON.stringify(value)} is not a valid ${key}`);
  }
  if (!caller.admin && key === "visibility" && value === "public") {
    throw refusal(403, "You are not authorized to complete publicize_image action.");
  }
  if (!caller.admin && key === "owner" && value !== caller.projectId) {
    throw refusal(403, `You are not permitted to create images owned by '${value}'.`);
  }
  return Array.isArray(value) ? [...new Set(value)] : value;
}

export function newImage(body: unknown, caller: Caller): Image {
  if (!isObject(body)) throw refusal(400, "Body expected in request.");
  const values = Object.fromEntries(Object.entries(body).map(([key, value]) => [key, checked(key, value, caller)]));
  return { ...blankImage(String(body.id ?? randomUUID()), caller.projectId), ...values };
}

function applyChange(image: Image, { op, path, value }: Json, caller: Caller): void {
  if (!/^\/([^/~]|~[01])+$/.test(String(path))) throw refusal(400, `Invalid JSON pointer for this resource: '${path}'`);
  const key = String(path).slice(1).replaceAll("~1", "/").replaceAll("~0", "~");
  if (op !== "add" && op !== "replace" && op !== "remove") throw refusal(400, `Invalid operation: \`${op}\`.`);
  if (key === "id") throw refusal(403, "Attribute 'id' is read-only.");
  checkName(key);
  if (op !== "add" && !Object.hasOwn(image, key)) throw refusal(409, `Property ${key} does not exist.`);
  if (/^(disk|container)_format$/.test(key) && image.status !== "queued") {
    throw refusal(403, `Attribute ${key} can be only replaced for a queued image.`);
  }
  if (op !== "remove") image[key] = checked(key, value, caller);
  else if (WRITABLE.has(key)) throw refusal(403, `Property ${key} may not be removed.`);
  else delete image[key];
}

export function patched(image: Image, changes: unknown, caller: Caller): Image {
  if (!Array.isArray(changes) || !changes.every(isObject)) {
    throw refusal(400, "Request body must be a JSON array of operation objects.");
  }
  const result = { ...image, updated_at: now() };
  for (const change of changes) applyChange(result, change, caller);
  return result;
}
