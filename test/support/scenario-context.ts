import { type TestCloud, type User, uniqueName } from "./cloud.ts";
import type { Http, Json, Service } from "./http.ts";
import { objectType } from "./objects/index.ts";
import type { Instance, Workspace } from "./workspace.ts";

/** What a scenario's functions receive. Resources go by their address without the type: `web`, `data.web`. */
export interface ScenarioContext {
  /** Unique to this run. Begin every name with it: whatever bears it after the destroy is a leak. */
  name: string;
  cloud: TestCloud;
  /** Plain HTTP, as the scenario's user unless another is named. */
  http(service: Service, user?: User): Http;
  /** A resource's attributes in the state. */
  state(name: string): Json;
  id(name: string): string;
  output(name: string): Json;
  /** The object behind a resource, by plain HTTP. */
  fetch(name: string): Promise<Json>;
  /** Runs after the destroy, last in first out. */
  defer(cleanUp: () => Promise<unknown>): void;
}

export function instanceNamed(workspace: Workspace, name: string): Instance {
  const [found, ...others] = workspace.instances().filter((instance) => instance.name === name);
  if (!found || others.length > 0) throw new Error(`the state must hold exactly one resource named "${name}"`);
  return found;
}

export function fetchObject(http: ScenarioContext["http"], { type, attributes }: Instance): Promise<Json> {
  const { service, fetch } = objectType(type);
  return fetch(http(service), attributes);
}

export function createContext(
  cloud: TestCloud,
  user: User,
  workspace: Workspace,
  defer: ScenarioContext["defer"],
): ScenarioContext {
  const http: ScenarioContext["http"] = (service, as = user) => cloud.http(service, as);
  const state = (name: string): Json => instanceNamed(workspace, name).attributes;
  return {
    name: uniqueName(),
    cloud,
    http,
    state,
    id: (name) => state(name).id,
    output: (name) => workspace.output(name),
    fetch: (name) => fetchObject(http, instanceNamed(workspace, name)),
    defer,
  };
}
