import { CloudError } from "../errors.ts";
import type { Log } from "../http/messages.ts";
import type { ProviderArguments } from "./arguments.ts";
import { cloudLayer } from "./clouds-file.ts";
import type { Surroundings } from "./files.ts";
import { argumentsLayer, EMPTY_LAYER, environmentLayer, first, firstWith, httpUrl, type Layer } from "./layer.ts";

/** Which sources count for what. Every list is strongest first. */
export interface Sources {
  /** Who logs in, and where. */
  login: readonly Layer[];
  /** The project or other scope. */
  scope: readonly Layer[];
  /** Where the token is sent, and whether that peer is verified. */
  routing: readonly Layer[];
  /** Everything else. */
  general: readonly Layer[];
  /** Sentences on what was set aside, for the error that may follow. */
  ignored: readonly string[];
}

const PROJECT_KEYS = ["project_id", "project_name"];
export const SECRET_KEYS = ["password", "token", "application_credential_secret"];

function authOrigin(layer: Layer): string | undefined {
  const url = layer.get("auth_url")?.value;
  return url !== undefined && URL.canParse(url) ? new URL(url).origin : url;
}

/** A source that names its own Keystone keeps its credentials for that Keystone. */
export async function gatherSources(args: ProviderArguments, where: Surroundings, log: Log): Promise<Sources> {
  const block = argumentsLayer(args);
  let environment = environmentLayer(where.env);
  const everything = environment;
  const ignored: string[] = [];
  const cloud = first([block, environment], "cloud");
  const exported = !block.has("cloud");
  const selfContained = exported && block.has("auth_url") && SECRET_KEYS.some((key) => block.has(key));

  let file = EMPTY_LAYER;
  try {
    if (cloud) file = await cloudLayer(cloud, first([block, environment], "region_name"), where);
  } catch (error) {
    if (!selfContained || !(error instanceof CloudError)) throw error;
    log("debug", `OS_CLOUD is not needed and cannot be used: ${error.message}`);
  }

  const authUrl = first([block, file, environment], "auth_url");
  const origin = authUrl && httpUrl(authUrl).origin;
  const unlessForeign = (layer: Layer, name: string): Layer => {
    if ((authOrigin(layer) ?? origin) === origin) return layer;
    const urls = `${layer.get("auth_url")?.source} names another host than ${authUrl?.source}`;
    ignored.push(`The credentials in ${name} were not used, because ${urls}.`);
    return EMPTY_LAYER;
  };
  if (exported) file = unlessForeign(file, "the entry that OS_CLOUD names");
  environment = unlessForeign(environment, "the OS_* variables");
  for (const sentence of ignored) log("debug", sentence);

  const login = selfContained ? [block, environment] : [block, file, environment];
  // `OS_CLOUD=a OS_PROJECT_NAME=b` picks project b for the `openstack` command. A whole openrc is no such wish.
  const repointed = exported && !selfContained && !everything.has("auth_url");
  const scope = repointed ? [block, environment, file] : login;
  const project = firstWith(scope, PROJECT_KEYS);
  if (project === environment && login.includes(file)) warnOfOverride(environment, file, log);
  return { login, scope, routing: [block, environment, file], general: [block, everything, file], ignored };
}

function warnOfOverride(environment: Layer, file: Layer, log: Log): void {
  const keyIn = (layer: Layer): string => PROJECT_KEYS.find((key) => layer.has(key)) ?? "";
  const winner = environment.get(keyIn(environment));
  const loser = file.get(keyIn(environment)) ?? file.get(keyIn(file));
  if (winner && loser && winner.value !== loser.value) {
    log("warn", `Using project "${winner.value}" from ${winner.source}, not "${loser.value}" from ${loser.source}.`);
  }
}
