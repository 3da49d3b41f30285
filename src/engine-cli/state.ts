import { readFile, stat } from "node:fs/promises";
import * as v from "valibot";
import { parseJson } from "../cloud/json.ts";
import { skippingMissingProviders } from "./before-init.ts";
import type { EngineContext } from "./context.ts";
import { runEngine } from "./run-engine.ts";

/** One object of an `openstack_*` type in the state. Its attributes and private state may hold secrets. */
export interface StateInstance {
  /** As the engine writes it, such as `module.web.openstack_compute_instance_v2.node[0]`. */
  readonly address: string;
  readonly kind: "resource" | "data";
  readonly type: string;
  readonly name: string;
  readonly schemaVersion: number;
  readonly attributes: Record<string, unknown>;
  /** Upstream's keys, and ours under `stackwright`. */
  readonly private: Record<string, unknown>;
  readonly hasIdentity: boolean;
}

const members = v.record(v.string(), v.unknown());

const STATE = v.object({
  resources: v.array(
    v.object({
      module: v.optional(v.string()),
      mode: v.string(),
      type: v.string(),
      name: v.string(),
      instances: v.array(
        v.object({
          index_key: v.optional(v.union([v.string(), v.number()])),
          schema_version: v.optional(v.number(), 0),
          attributes: v.optional(members, {}),
          private: v.optional(v.string(), ""),
          identity: v.optional(v.unknown()),
        }),
      ),
    }),
  ),
});

/** A state is parsed whole, which takes several times its size in memory. */
const MAX_STATE_MIB = 256;

const tooLarge = (): Error =>
  new Error(`The state is larger than ${MAX_STATE_MIB} MiB, which is the most that Stackwright reads.`);

function instancesIn(text: string): StateInstance[] {
  if (text.trim() === "") return [];
  if (text.length > MAX_STATE_MIB * 2 ** 20) throw tooLarge();
  const state = parseJson(text);
  if (!v.is(v.looseObject({}), state))
    throw new Error("The engine's `state pull` printed something other than a state.");
  return instancesOf(state);
}

function instancesOf(state: Record<string, unknown>): StateInstance[] {
  const parsed = v.safeParse(STATE, { resources: state.resources ?? [] });
  if (!parsed.success) throw new Error("The state has a format that Stackwright does not know.");
  return parsed.output.resources
    .filter(({ type }) => type.startsWith("openstack_"))
    .flatMap(({ module, mode, type, name, instances }) =>
      instances.map((instance): StateInstance => {
        const kind = mode === "data" ? "data" : "resource";
        const index = instance.index_key === undefined ? "" : `[${JSON.stringify(instance.index_key)}]`;
        const address = [module, kind === "data" && kind, type, name].filter(Boolean).join(".") + index;
        const secret = parseJson(Buffer.from(instance.private, "base64").toString());
        return {
          address,
          kind,
          type,
          name,
          schemaVersion: instance.schema_version,
          attributes: instance.attributes,
          private: v.is(members, secret) ? secret : {},
          hasIdentity: Boolean(instance.identity),
        };
      }),
    );
}

/**
 * Reads the OpenStack objects of the selected workspace with the engine's `state pull`, so from any backend. It throws
 * the engine's error if that fails, as it does for a remote backend before `init`.
 */
export async function readState(context: EngineContext, signal?: AbortSignal): Promise<StateInstance[]> {
  return instancesIn(await runEngine(skippingMissingProviders(context), ["state", "pull"], signal));
}

function whyNoState(state: unknown): string | undefined {
  if (!v.is(v.looseObject({}), state)) return "It is not JSON in UTF-8, or is cut short.";
  const throughEngine = "Name its root module's folder instead.";
  if ("encrypted_data" in state) return `It is encrypted. ${throughEngine}`;
  if ("backend" in state) return `It holds only a backend's settings. ${throughEngine}`;
  if ("format_version" in state) return "It is the output of `show -json`. Save that of `state pull` instead.";
  return state.version === 4 && Array.isArray(state.resources) ? undefined : "It is no state of format version 4.";
}

/** Reads the OpenStack objects of a state file. No error quotes its content. */
export async function readStateFile(path: string): Promise<StateInstance[]> {
  if ((await stat(path)).size > MAX_STATE_MIB * 2 ** 20) throw tooLarge();
  const state = parseJson(new TextDecoder().decode(await readFile(path)));
  const problem = whyNoState(state);
  if (problem) throw new Error(problem);
  return instancesOf(state as Record<string, unknown>);
}
