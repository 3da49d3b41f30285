// Keystone's objects, which all regions share.
import { randomUUID } from "node:crypto";
import type { Json } from "../core/json.ts";
import type { Store } from "../core/store.ts";
import type { Table } from "../core/table.ts";
import { type Named, stableId } from "./directory.ts";
import { missing } from "./errors.ts";

/** A project, user, group or role. A domain is a project too. Keystone keeps any other key that it is given. */
export interface Entry extends Named, Json {
  domain_id: string | null;
}

export type Kind = "project" | "user" | "group" | "role";

export interface Grant {
  id: string;
  actor: "user" | "group";
  actor_id: string;
  target: "project" | "domain" | "system";
  target_id: string;
  role_id: string;
  /** It holds in the projects below the target, and not in the target itself. */
  inherited: boolean;
}

export interface Membership {
  id: string;
  user_id: string;
  group_id: string;
}

export interface Credential {
  id: string;
  secret: string;
  user_id: string;
  project_id: string;
}

export interface ApplicationCredential extends Credential, Named {
  description: unknown;
  roles: Named[];
  unrestricted: boolean;
  expires: string | null;
}

export const SYSTEM = "all";
/** Each implies those after it. */
export const STANDARD_ROLES = ["admin", "manager", "member", "reader"];

export function newId(): string {
  return randomUUID().replaceAll("-", "");
}

export function passwordHash(password: string): string {
  return stableId(`password ${password}`);
}

export function grantOf(ends: Omit<Grant, "id">): Grant {
  return { ...ends, id: [ends.actor_id, ends.target, ends.target_id, ends.role_id, ends.inherited].join(" ") };
}

/** The index "refers" finds the rows that go when an entry is deleted. */
export class Directory {
  readonly entries: Record<Kind, Table<Entry, "name" | "domain_id" | "parent_id">>;
  readonly grants: Table<Grant, "refers">;
  readonly memberships: Table<Membership, "refers">;
  readonly credentials: Table<ApplicationCredential, "refers">;
  readonly ec2Credentials: Table<Credential, "refers">;

  constructor(store: Store) {
    const entries = (kind: Kind): Directory["entries"][Kind] =>
      store.table(`${kind}s`, {
        name: (entry: Entry) => [entry.name.toLowerCase()],
        domain_id: (entry: Entry) => [entry.domain_id],
        parent_id: (entry: Entry) => (entry.parent_id ? [String(entry.parent_id)] : []),
      });
    const owners = { refers: (row: Credential): string[] => [row.user_id, row.project_id] };
    this.entries = {
      project: entries("project"),
      user: entries("user"),
      group: entries("group"),
      role: entries("role"),
    };
    this.grants = store.table("role_assignments", {
      refers: (row: Grant) => [row.actor_id, row.target_id, row.role_id],
    });
    this.memberships = store.table("user_memberships", { refers: (row: Membership) => [row.user_id, row.group_id] });
    this.credentials = store.table<ApplicationCredential, "refers">("application_credentials", owners);
    this.ec2Credentials = store.table("ec2_credentials", owners);
  }

  get(kind: Kind | "domain", id: unknown): Entry | undefined {
    const entry = this.entries[kind === "domain" ? "project" : kind].get(String(id));
    return kind === "domain" && !entry?.is_domain ? undefined : entry;
  }

  find(kind: Kind | "domain", id: unknown): Entry {
    const entry = this.get(kind, id);
    if (!entry) throw missing(kind, id);
    return entry;
  }

  /** Names are unique in a domain, whatever their letter case. Domains and global roles are in none. */
  named(kind: Kind, name: string, domainId: string | null): Entry | undefined {
    return this.entries[kind].by("name", name.toLowerCase()).find((entry) => entry.domain_id === domainId);
  }

  /** An entry as tokens and assignments name it. */
  reference({ id, name, domain_id }: Entry): Named & { domain?: Named } {
    return { id, name, ...(domain_id && { domain: this.reference(this.find("domain", domain_id)) }) };
  }

  ancestors(projectId: string): Entry[] {
    const parent = this.get("project", this.get("project", projectId)?.parent_id);
    return parent ? [parent, ...this.ancestors(parent.id)] : [];
  }

  /** The user's roles there: direct, through groups, inherited and implied. A domain's own roles are in no token. */
  rolesOn(userId: string, target: Grant["target"], targetId: string): Named[] {
    const above = target === "project" ? this.ancestors(targetId).map(({ id }) => id) : [];
    const holds = (grant: Grant): boolean =>
      grant.inherited ? above.includes(grant.target_id) : grant.target === target && grant.target_id === targetId;
    const names = [userId, ...this.memberships.by("refers", userId).map((each) => each.group_id)]
      .flatMap((actor) => this.grants.by("refers", actor).filter(holds))
      .map((grant) => this.find("role", grant.role_id))
      .filter((role) => !role.domain_id)
      .flatMap(({ name }) =>
        STANDARD_ROLES.includes(name) ? STANDARD_ROLES.slice(STANDARD_ROLES.indexOf(name)) : name,
      );
    return [...new Set(names)]
      .flatMap((name) => this.named("role", name, null) ?? [])
      .map((role) => this.reference(role));
  }

  /** Deletes the entry, with what refers to it and, for a domain, what is in it. */
  remove(kind: Kind, id: string): void {
    for (const inner of ["project", "user", "group", "role"] as const) {
      for (const entry of this.entries[inner].by("domain_id", id)) this.remove(inner, entry.id);
    }
    for (const table of [this.grants, this.memberships, this.credentials, this.ec2Credentials]) {
      for (const row of table.by("refers", id)) table.delete(row.id);
    }
    for (const { default_project_id, ...user } of kind === "project" ? this.entries.user.all() : []) {
      if (default_project_id === id) this.entries.user.insert(user);
    }
    this.entries[kind].delete(id);
  }
}
