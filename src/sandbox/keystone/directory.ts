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

function named(kind: string, name: string): Named {
  return { id: stableId(`${kind} ${name}`), name };
}

export const ADMIN_PROJECT = named("project", "admin");
export const DEMO_PROJECT = named("project", "demo");
export const PROJECTS = [ADMIN_PROJECT, DEMO_PROJECT];
export const DEMO_USER = named("user", "demo");
export const USERS = [named("user", "admin"), DEMO_USER];

export type Scope = { project: Named } | { domain: Named } | { system: { all: true } };

/** Each user works in the project of the same name; admin also governs the domain and the system. */
export function rolesOn(user: Named, scope: Scope): Named[] {
  const admin = user.name === "admin";
  if ("project" in scope ? scope.project.name !== user.name : !admin) return [];
  return [...(admin ? ["admin", "manager"] : []), "member", "reader"].map((role) => named("role", role));
}
