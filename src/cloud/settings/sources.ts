import { CloudError } from "../errors.ts";
import type { Log } from "../http/messages.ts";
import type { ProviderArguments } from "./arguments.ts";
import { cloudLayer } from "./clouds-file.ts";
import type { UserEnvironment } from "./files.ts";
import {
  argumentsLayer,
  EMPTY_LAYER,
  environmentLayer,
  first,
  firstWith,
  httpUrl,
  type Layer,
  type Setting,
} from "./layer.ts";

/** Which sources count for what. Every list is strongest first. */
export interface Sources {
  /** Who logs in, where, and to what. */
  login: readonly Layer[];
  /** The environment's project, if it is set beside the clouds.yaml entry that OS_CLOUD names. */
  exportedProject: Layer;
  /** Where the token is sent, and whether that peer is verified. */
  routing: readonly Layer[];
  /** Everything else. */
  general: readonly Layer[];
  /** A sentence for each ignored setting, to be shown if the login fails. */
  ignored: readonly string[];
}

const PROJECT_KEYS = ["project_id", "project_name"];
const SECRET_KEYS = ["password", "token", "application_credential_secret"];

function originOf({ value }: Setting): string {
  return URL.canParse(value) ? new URL(value).origin : value;
}

/** The credentials of a source that names its own Keystone are never sent to another Keystone. */
export async function gatherSources(args: ProviderArguments, where: UserEnvironment, log: Log): Promise<Sources> {
  const block = argumentsLayer(args);
  const variables = environmentLayer(where.env);
  const exported = !block.has("cloud");
  const selfContained = exported && block.has("auth_url") && SECRET_KEYS.some((key) => block.has(key));
  const cloudsFile = block.get("clouds_file");
  if (cloudsFile && !first([block, variables], "cloud")) {
    throw new CloudError("The provider argument clouds_file needs the name of an entry: set cloud or OS_CLOUD.");
  }

  const entry = async (chooser: Layer, needed: boolean): Promise<Layer> => {
    const cloud = chooser.get("cloud");
    const choice = { region: first([block, variables], "region_name"), file: needed ? cloudsFile : undefined };
    try {
      return cloud ? await cloudLayer(cloud, choice, where, needed ? log : (): void => {}) : EMPTY_LAYER;
    } catch (error) {
      if (needed || !(error instanceof CloudError)) throw error;
      log("debug", `OS_CLOUD is not needed and cannot be used: ${error.message}`);
      return EMPTY_LAYER;
    }
  };
  const exportedEntry = await entry(variables, exported && (!selfContained || cloudsFile !== undefined));
  const chosenEntry = exported ? exportedEntry : await entry(block, true);

  const authUrl = first([block, chosenEntry, variables], "auth_url");
  const origin = authUrl && httpUrl(authUrl).origin;
  const ignored: string[] = [];
  const unlessForeign = (layer: Layer, name: string, ownUrl: Setting | undefined): Layer => {
    if (!ownUrl || !origin || originOf(ownUrl) === origin) return layer;
    ignored.push(
      `The credentials in ${name} were not used, because ${ownUrl.source} names another host than ${authUrl.source}.`,
    );
    return EMPTY_LAYER;
  };
  const file = exported
    ? unlessForeign(chosenEntry, "the entry that OS_CLOUD names", chosenEntry.get("auth_url"))
    : chosenEntry;
  const environment = unlessForeign(variables, "the OS_* variables", first([variables, exportedEntry], "auth_url"));
  for (const sentence of ignored) log("debug", sentence);

  const login = selfContained ? [block, environment] : [block, file, environment];
  // Tools disagree on whether an exported project beats the entry's, so the two must be the same.
  const hasTwoSources = exported && !selfContained && file.size > 0 && firstWith([block], PROJECT_KEYS).size === 0;
  const exportedProject = hasTwoSources ? environment : EMPTY_LAYER;
  return { login, exportedProject, routing: [block, environment, file], general: [block, variables, file], ignored };
}
