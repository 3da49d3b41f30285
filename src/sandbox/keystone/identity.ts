import { randomBytes } from "node:crypto";
import type { Caller } from "../core/service.ts";
import type { Store } from "../core/store.ts";
import type { Named, Scope } from "./directory.ts";

export interface ApplicationCredential extends Named {
  secret: string;
  description: unknown;
  user: Named;
  project: Named;
  roles: Named[];
  unrestricted: boolean;
  expires: Date | undefined;
}

export interface Token {
  user: Named;
  methods: string[];
  scope: Scope | undefined;
  roles: Named[];
  credential: ApplicationCredential | undefined;
  issued: Date;
  expires: Date;
}

/** Issued tokens and application credentials, which all regions share. */
export class Identity {
  readonly store: Store;
  readonly credentials = new Map<string, ApplicationCredential>();
  readonly #tokens = new Map<string, Token>();

  constructor(store: Store) {
    this.store = store;
  }

  issue(token: Token): string {
    for (const [id, { expires }] of this.#tokens) {
      if (expires > token.issued) break;
      this.#tokens.delete(id);
    }
    const id = `gAAAAA${randomBytes(48).toString("base64url")}`;
    this.#tokens.set(id, token);
    return id;
  }

  /** Undefined unless the token is still valid. */
  token(id: string | undefined): Token | undefined {
    const token = this.#tokens.get(id ?? "");
    if (!token || token.expires <= new Date()) return undefined;
    return token.credential && !this.credentials.has(token.credential.id) ? undefined : token;
  }

  revoke(id: string): void {
    this.#tokens.delete(id);
  }

  caller(id: string | undefined): Caller | undefined {
    const token = this.token(id);
    if (!token) return undefined;
    return {
      userId: token.user.id,
      projectId: token.scope && "project" in token.scope ? token.scope.project.id : "",
      admin: token.roles.some((role) => role.name === "admin"),
    };
  }
}
