import { randomBytes } from "node:crypto";
import * as check from "./checks.ts";
import type { Server } from "./state.ts";

/** What a create, an update and a rebuild all take. */
export const EDITABLE = {
  name: check.name,
  description: check.since(19, check.nullable(check.text)),
  hostname: check.since(90, check.matching(/^[a-z\d][a-z\d.-]{0,253}[a-z\d]$/i)),
  accessIPv4: check.address,
  accessIPv6: check.address,
  "OS-DCF:diskConfig": check.oneOf("AUTO", "MANUAL"),
};

/** What a create and a rebuild also take. */
export const GUEST = {
  adminPass: check.anyText,
  metadata: check.metadata,
  personality: check.since(1, check.list(check.shape({}, { path: check.text, contents: check.base64 })), 56),
};

export const flavorRef: check.Check<string> = (value, ...where) =>
  check
    .matching(/./)(typeof value === "number" ? `${value}` : value, ...where)
    .replace(/.*\//, "");

const STORED = "name description hostname accessIPv4 accessIPv6 metadata tags key_name user_data config_drive";

/** The part of a checked request that is stored as it came. */
export function stored(given: Partial<Server> & { "OS-DCF:diskConfig"?: string }): Partial<Server> {
  const disk_config = given["OS-DCF:diskConfig"];
  const plain = Object.entries(given).filter(([key]) => STORED.split(" ").includes(key));
  return { ...Object.fromEntries(plain), ...(disk_config && { disk_config }) };
}

export function adminPassword({ adminPass }: { adminPass?: string }): string {
  return adminPass ?? randomBytes(9).toString("base64url");
}
