import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { parse } from "yaml";
import type { Env } from "./http.ts";

type Entry = { auth?: Env } & Record<string, unknown>;

const SETTINGS = ["region_name", "interface", "auth_type", "cacert", "cert", "key"];

function readEntry(name: string, file: string, explicit: string | undefined): Entry | undefined {
  const folders = [process.cwd(), join(homedir(), ".config/openstack"), "/etc/openstack"];
  const path = explicit ?? folders.map((folder) => join(folder, file)).find(existsSync);
  return path ? parse(readFileSync(path, "utf8"), { merge: true })?.clouds?.[name] : undefined;
}

/** A clouds.yaml entry as OS_* variables, read without the product's loader so that tests can judge it. */
export function entryAsEnv(name: string): Env {
  const entry = readEntry(name, "clouds.yaml", process.env.OS_CLIENT_CONFIG_FILE);
  if (!entry) throw new Error(`clouds.yaml has no entry named "${name}"`);
  const secure = readEntry(name, "secure.yaml", process.env.OS_CLIENT_SECURE_FILE);
  const settings = Object.entries({ ...entry, ...secure }).filter(([key]) => SETTINGS.includes(key));
  const auth = Object.entries({ ...entry.auth, ...secure?.auth });
  const proxies = Object.entries(process.env).filter(([key]) => /^(https?|no)_proxy$/i.test(key));
  return Object.fromEntries([
    ...[...settings, ...auth].map(([key, value]) => [`OS_${key.toUpperCase()}`, String(value)]),
    ...proxies,
  ]);
}
