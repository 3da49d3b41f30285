import { CloudError } from "../errors.ts";
import { first, firstWith, flag, httpUrl, type Layer, type Setting } from "./layer.ts";
import type { Sources } from "./sources.ts";

/** A Keystone object, by id or by name. */
export interface Reference extends Setting {
  by: "id" | "name";
  /** The domain in which a name is looked up. */
  domain?: Reference;
}

export type Scope = { kind: "project" | "domain" | "trust"; target: Reference } | { kind: "system"; source: string };

/** What login methods choose from. */
export interface Credentials {
  /** Keystone's v3 base, without a final slash. */
  authUrl: Setting;
  user: Reference | undefined;
  scope: Scope | undefined;
  /** A project that the variables name beside OS_CLOUD. The login must turn out to be for it. */
  exportedProject: Reference | undefined;
  layers: readonly Layer[];
  ignored: readonly string[];
}

/** The id and the name come from one source, so that an exported id cannot beat a configured name. */
export function reference(layers: readonly Layer[], idKey: string, nameKey: string): Reference | undefined {
  const layer = firstWith(layers, [idKey, nameKey]);
  const id = layer.get(idKey);
  const name = layer.get(nameKey);
  return id ? { ...id, by: "id" } : name && { ...name, by: "name" };
}

function domain(layers: readonly Layer[], prefix: string): Reference | undefined {
  return reference(layers, `${prefix}domain_id`, `${prefix}domain_name`);
}

function inDomain(target: Reference | undefined, layers: readonly Layer[], prefix: string): Reference | undefined {
  if (target?.by !== "name") return target;
  const defaultDomain = reference(layers, "default_domain", "default_domain_name");
  const found = domain(layers, prefix) ?? domain(layers, "") ?? defaultDomain;
  return { ...target, domain: found ?? { by: "id", value: "default", source: "the default" } };
}

/** The strongest source that states a scope decides. `domain_*` is a scope only when there is no other. */
function resolveScope(layers: readonly Layer[]): Scope | undefined {
  const system = first(layers, "system_scope");
  const wantsSystem = system?.value === "all" || flag(system);
  for (const layer of layers) {
    const trust = layer.get("trust_id");
    if (trust) return { kind: "trust", target: { ...trust, by: "id" } };
    const project = inDomain(reference([layer], "project_id", "project_name"), layers, "project_");
    if (project) return { kind: "project", target: project };
    if (system && wantsSystem && layer.has("system_scope")) return { kind: "system", source: system.source };
  }
  const target = domain(layers, "");
  return target && { kind: "domain", target };
}

export function refuseIdentityV2(source: string): never {
  throw new CloudError(`Identity v2, which ${source} asks for, is not supported. Use Keystone's v3 URL and auth type.`);
}

function resolveAuthUrl(layers: readonly Layer[]): Setting {
  const setting = first(layers, "auth_url");
  if (!setting) {
    throw new CloudError(
      "No cloud is configured. Set auth_url or cloud in the provider block, source an openrc file (OS_AUTH_URL), " +
        "or set OS_CLOUD to an entry of clouds.yaml that has an auth_url.",
    );
  }
  const url = httpUrl(setting);
  const path = `/${url.pathname.split("/").filter(Boolean).join("/")}`;
  if (/\/v2(\.0)?$/.test(path)) refuseIdentityV2(setting.source);
  return { ...setting, value: `${url.origin}${path.replace(/\/(v3(\.\d+)?(\/auth\/tokens)?)?$/, "")}/v3` };
}

export function resolveCredentials({ login, exportedProject, ignored }: Sources): Credentials {
  return {
    authUrl: resolveAuthUrl(login),
    user: inDomain(reference(login, "user_id", "username"), login, "user_"),
    scope: resolveScope(login),
    exportedProject: reference([exportedProject], "project_id", "project_name"),
    layers: login,
    ignored,
  };
}
