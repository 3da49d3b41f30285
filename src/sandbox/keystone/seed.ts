import {
  ADMIN_PROJECT,
  ADMIN_USER,
  DEMO_PROJECT,
  DEMO_USER,
  DOMAIN,
  type Named,
  named,
  PASSWORD,
} from "./directory.ts";
import { type Directory, type Grant, grantOf, passwordHash, STANDARD_ROLES, SYSTEM } from "./state.ts";

/** Each user works in the project of the same name; admin also governs the domain and the system. */
export function seedDirectory({ entries, grants }: Directory): void {
  const project = { domain_id: DOMAIN.id, parent_id: DOMAIN.id, description: "", is_domain: false };
  const domain = { domain_id: null, parent_id: null, description: "The default domain", is_domain: true };
  for (const each of [
    { ...DOMAIN, ...domain },
    ...[ADMIN_PROJECT, DEMO_PROJECT].map((it) => ({ ...it, ...project })),
  ]) {
    entries.project.insert({ ...each, enabled: true, tags: [], options: {} });
  }
  for (const user of [ADMIN_USER, DEMO_USER]) {
    const settings = { enabled: true, password: passwordHash(PASSWORD), password_expires_at: null, options: {} };
    entries.user.insert({ ...user, domain_id: DOMAIN.id, ...settings });
  }
  for (const name of STANDARD_ROLES) {
    entries.role.insert({ ...named("role", name), domain_id: null, description: null, options: { immutable: true } });
  }
  const give = (user: Named, role: string, target: Grant["target"], target_id: string): void => {
    const role_id = named("role", role).id;
    grants.insert(grantOf({ actor: "user", actor_id: user.id, target, target_id, role_id, inherited: false }));
  };
  give(DEMO_USER, "member", "project", DEMO_PROJECT.id);
  give(ADMIN_USER, "admin", "project", ADMIN_PROJECT.id);
  give(ADMIN_USER, "admin", "domain", DOMAIN.id);
  give(ADMIN_USER, "admin", "system", SYSTEM);
}
