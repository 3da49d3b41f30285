import { createHash } from "node:crypto";

export type UserName = "demo" | "admin";

export interface Named {
  id: string;
  name: string;
}

export const PASSWORD = "sandbox";
export const DOMAIN: Named = { id: "default", name: "Default" };

/** The same in every run, so that a saved configuration can name a project. */
export function stableId(seed: string): string {
  return createHash("sha256").update(seed).digest("hex").slice(0, 32);
}

export function named(kind: string, name: string): Named {
  return { id: stableId(`${kind} ${name}`), name };
}

export const ADMIN_PROJECT = named("project", "admin");
export const DEMO_PROJECT = named("project", "demo");
export const ADMIN_USER = named("user", "admin");
export const DEMO_USER = named("user", "demo");
