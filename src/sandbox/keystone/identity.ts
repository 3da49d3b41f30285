import { randomBytes } from "node:crypto";
import type { Caller } from "../core/service.ts";
import type { Store } from "../core/store.ts";
import type { Named } from "./directory.ts";
import { seedDirectory } from "./seed.ts";
import { type ApplicationCredential, Directory, type Entry, type Grant } from "./state.ts";

export interface Scope {
  target: Grant["target"];
  id: string;
}

/** What a login established. */
export interface Claim {
  /** As it was at the login. */
  user: Entry;
  methods: string[];
  scope: Scope | undefined;
  credential: ApplicationCredential | undefined;
  issued: Date;
  expires: Date;
}

export interface Token extends Claim {
  roles: Named[];
  /** Empty unless the scope is a project. */
  projectId: string;
}

/** The directory and the issued tokens, which all regions share. */
export class Identity {
  readonly store: Store;
  readonly directory: Directory;
  readonly #tokens = new Map<string, Claim>();

  constructor(store: Store) {
    this.store = store;
    this.directory = new Directory(store);
    seedDirectory(this.directory);
  }

  issue(token: Claim): string {
    for (const [id, { expires }] of this.#tokens) {
      if (expires > token.issued) break;
      this.#tokens.delete(id);
    }
    const id = `gAAAAA${randomBytes(48).toString("base64url")}`;
    this.#tokens.set(id, token);
    return id;
  }

  /** The claim with the roles that the directory gives it now. Undefined if it no longer holds. */
  honour(claim: Claim): Token | undefined {
    const { directory } = this;
    const { user, scope, credential } = claim;
    const current = directory.get("user", user.id);
    if (claim.expires <= new Date() || !this.#isEnabled(current) || current?.password !== user.password)
      return undefined;
    if (credential && !directory.credentials.get(credential.id)) return undefined;
    if (!scope) return { ...claim, roles: [], projectId: "" };
    if (scope.target !== "system" && !this.#isEnabled(directory.get(scope.target, scope.id))) return undefined;
    const roles = directory
      .rolesOn(user.id, scope.target, scope.id)
      .filter((role) => !credential || credential.roles.some(({ id }) => id === role.id));
    return roles.length > 0 ? { ...claim, roles, projectId: scope.target === "project" ? scope.id : "" } : undefined;
  }

  /** Undefined unless the token is still valid. */
  token(id: string | undefined): Token | undefined {
    const claim = this.#tokens.get(id ?? "");
    return claim && this.honour(claim);
  }

  revoke(id: string): void {
    this.#tokens.delete(id);
  }

  caller(id: string | undefined): Caller | undefined {
    const token = this.token(id);
    if (!token) return undefined;
    return {
      userId: token.user.id,
      projectId: token.projectId,
      admin: token.roles.some((role) => role.name === "admin"),
    };
  }

  #isEnabled(entry: Entry | undefined): boolean {
    return (
      entry?.enabled === true && (!entry.domain_id || this.#isEnabled(this.directory.get("domain", entry.domain_id)))
    );
  }
}
