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
  readonly attributes: Record<string, unknown>;
  /** Upstream's keys, and ours under `stackwright`. */
  readonly private: Record<string, unknown>;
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
          attributes: v.optional(members, {}),
          private: v.optional(v.string(), ""),
        }),
      ),
    }),
  ),
});

function instancesIn(text: string): StateInstance[] {
  if (text.trim() === "") return [];
  const state = parseJson(text);
  if (!v.is(v.looseObject({}), state))
    throw new Error("The engine's `state pull` printed something other than a state.");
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
          attributes: instance.attributes,
          private: v.is(members, secret) ? secret : {},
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
