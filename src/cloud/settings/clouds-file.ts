import { dirname, join } from "node:path";
import { CloudError } from "../errors.ts";
import type { Log } from "../http/messages.ts";
import { home, readText, type UserEnvironment, userPath } from "./files.ts";
import { canonicalName, type Layer, type Setting } from "./layer.ts";
import { parseYaml, type YamlNode } from "./yaml-file.ts";

interface ConfigFile {
  path: string;
  root: YamlNode;
}

function searchFolders(where: UserEnvironment): string[] {
  const { env, cwd } = where;
  const userConfig =
    process.platform === "darwin"
      ? join(home(where), "Library", "Application Support")
      : env.LOCALAPPDATA && join(env.LOCALAPPDATA, "OpenStack");
  const parents = [
    env.XDG_CONFIG_HOME || userConfig,
    join(env.SNAP_REAL_HOME || home(where), ".config"),
    ...(env.XDG_CONFIG_DIRS || "/etc/xdg").split(":"),
    "/etc",
  ];
  return [...new Set([cwd, ...parents.flatMap((parent) => (parent ? [join(parent, "openstack")] : []))])];
}

function pathsIn(folders: readonly string[], stem: string): string[] {
  return folders.flatMap((folder) => ["yaml", "yml", "json"].map((suffix) => join(folder, `${stem}.${suffix}`)));
}

/** Only the first file found is read. */
async function findFile(paths: readonly string[]): Promise<ConfigFile | undefined> {
  for (const path of paths) {
    const text = await readText(path);
    if (text !== undefined) return { path, root: await parseYaml(path, text) };
  }
  return undefined;
}

/** clouds.yaml and secure.yaml, and the folders to search for profiles. */
async function findFiles(
  chosen: Setting | undefined,
  where: UserEnvironment,
): Promise<{ files: ConfigFile[]; folders: string[] }> {
  const named = (path: string | undefined): string[] => (path ? [userPath(path, where)] : []);
  const usual = searchFolders(where);
  const [path] = named(chosen?.value);
  const clouds = await findFile(
    path ? [path] : [...named(where.env.OS_CLIENT_CONFIG_FILE), ...pathsIn(usual, "clouds")],
  );
  if (chosen && !clouds) {
    // A value that does not look like a path may be the file's text, with its passwords.
    const shown = /[\n{]/.test(chosen.value) ? "" : ` ${path}`;
    throw new CloudError(`Cannot read the file${shown} that ${chosen.source} names. Give the path of a clouds.yaml.`);
  }
  // Many clouds call their entry "openstack", so a secure.yaml found elsewhere may hold another cloud's password.
  const near = path ? [dirname(path)] : usual;
  const secure = await findFile([...named(where.env.OS_CLIENT_SECURE_FILE), ...pathsIn(near, "secure")]);
  return { files: [clouds, secure].filter((file) => file !== undefined), folders: [...new Set([...near, ...usual])] };
}

/** Where an entry has these both beside `auth` and inside it, the `openstack` command takes the outer one. */
const OUTER_WINS = /^(project_(id|name)|(user_|project_)?domain_(id|name)|token)$/;
/** Keys that cannot be skipped when YAML reads their value as a list or a mapping. */
const TEXT_ONLY =
  /^(pass(word|code)|(access_)?token|client_(id|secret)|username|auth_url|application_credential_.*|(.*_)?(project|domain|user)_(id|name))$/;

function scalars(mapping: YamlNode | undefined): Map<string, Setting> {
  const settings = new Map<string, Setting>();
  for (const [name, node] of mapping?.entries() ?? []) {
    const key = canonicalName(name);
    if (typeof node.value === "string") {
      if (node.value !== "") settings.set(key, { value: node.value, source: node.source });
    } else if (key === "auth_methods" && Array.isArray(node.value)) {
      settings.set(key, { value: node.value.join(","), source: node.source });
    } else if (node.value !== null && TEXT_ONLY.test(key)) {
      throw new CloudError(`Expected text at ${node.source}. Put the value in quotes.`);
    }
  }
  return settings;
}

/** Merges the parts of an entry, weakest first. */
function flatten(parts: readonly (YamlNode | undefined)[]): Map<string, Setting> {
  return new Map(
    parts.flatMap((part) => {
      const outer = [...scalars(part)];
      return [...outer, ...scalars(part?.get("auth")), ...outer.filter(([key]) => OUTER_WINS.test(key))];
    }),
  );
}

function listedRegions(parts: readonly (YamlNode | undefined)[]): { name: Setting; values: YamlNode | undefined }[] {
  const lists = parts.flatMap((part) => {
    const names = part?.get("region_name");
    return part?.get("regions") ?? (names && Array.isArray(names.value) ? names : []);
  });
  return (lists.at(-1)?.items() ?? []).map((item) => {
    const name = typeof item.value === "string" ? item : item.get("name");
    if (typeof name?.value !== "string") throw new CloudError(`The region at ${item.source} has no name.`);
    return { name: { value: name.value, source: name.source }, values: name === item ? undefined : item.get("values") };
  });
}

/** Profiles write one URL for all regions: "https://identity.{region_name}.example.com". */
function fillPlaceholders(entry: Map<string, Setting>): void {
  for (const [key, { value, source }] of entry) {
    if (key !== "auth_url" && !/_endpoint(_override)?$/.test(key)) continue;
    const filled = value.replace(/\{(region_name|project_id|project_name|interface)\}/g, (_, name: string) => {
      const setting = entry.get(name);
      if (!setting) throw new CloudError(`The URL in ${source} needs a ${name}, and none is set.`);
      return setting.value;
    });
    entry.set(key, { value: filled, source });
  }
}

function missingCloud(cloud: Setting, files: readonly ConfigFile[], where: UserEnvironment): CloudError {
  const wanted = `The cloud "${cloud.value}", named by ${cloud.source}, was not found`;
  const named = where.env.OS_CLIENT_CONFIG_FILE;
  if (files.length === 0) {
    const places = [...(named ? [named] : []), ...searchFolders(where)];
    return new CloudError(`${wanted}: there is no readable clouds.yaml. Looked in ${places.join(", ")}.`);
  }
  const contents = files.map(({ path, root }) => {
    const names = root.get("clouds")?.entries() ?? [];
    return `${path} has ${names.map(([name]) => `"${name}"`).join(", ") || 'no entries under "clouds"'}.`;
  });
  return new CloudError(`${wanted}. ${contents.join(" ")}`);
}

/** One entry of clouds.yaml, merged with its profile, secure.yaml and the values of its region. */
export async function cloudLayer(
  cloud: Setting,
  { region, file }: { region: Setting | undefined; file: Setting | undefined },
  where: UserEnvironment,
  log: Log,
): Promise<Layer> {
  const { files, folders } = await findFiles(file, where);
  const own = files.flatMap(({ root }) => root.get("clouds")?.get(cloud.value) ?? []);
  if (own.length === 0) throw missingCloud(cloud, files, where);

  const ownSettings = flatten(own);
  const profileName = ownSettings.get("profile") ?? ownSettings.get("cloud");
  const profiles = profileName && (await findFile(pathsIn(folders, "clouds-public")));
  const profile = profileName && profiles?.root.get("public-clouds")?.get(profileName.value);
  const parts = [profile, ...own];

  const regions = listedRegions(parts);
  const named = (profile?.get("regions") ? ownSettings : flatten(parts)).get("region_name");
  const single = named && { ...named, value: named.value.replace(/,.*/, "") };
  // For the `openstack` command an entry's own `regions` beat its `region_name`, which beats a profile's `regions`.
  const listed = own.some((part) => part.get("regions")) ? regions[0]?.name : undefined;
  const chosen = region ?? listed ?? single ?? regions[0]?.name;
  if (!region && listed && single && listed.value !== single.value) {
    log("warn", `Using region "${listed.value}" from ${listed.source}, not "${single.value}" from ${single.source}.`);
  }
  const entry = flatten([...parts, regions.find(({ name }) => name.value === chosen?.value)?.values]);
  if (chosen) entry.set("region_name", chosen);
  if (profileName && !profile && !entry.has("auth_url")) {
    throw new CloudError(
      `The profile "${profileName.value}" at ${profileName.source} is not in ${profiles?.path ?? "a clouds-public.yaml"}. ` +
        "Vendor profiles are not built in: add it there, or give the entry an auth_url.",
    );
  }
  fillPlaceholders(entry);
  return entry;
}
