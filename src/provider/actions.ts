// The protocol's calls for actions.
import { PassThrough } from "node:stream";
import { CloudError } from "../cloud/errors.ts";
import { invoke } from "../lifecycle/invoke.ts";
import type { ActionDefinition } from "../schema/definition.ts";
import { actions } from "../services/index.ts";
import { decode } from "./codec.ts";
import type { Configuration } from "./configuration.ts";
import { catchAsDiagnostic, toWireDiagnostics } from "./diagnostics.ts";
import { validateBlock } from "./validation.ts";
import type * as wire from "./wire/generated/tfplugin6.ts";

function definitionOf(type: string): ActionDefinition {
  const definition = actions.get(type);
  if (!definition) throw new CloudError(`Stackwright has no action ${type}.`);
  return definition;
}

/** An action has no state, so its plan is only a check of the values that are known by then. */
export function checkAction(request: wire.PlanAction_Request): Promise<wire.PlanAction_Response> {
  return validateBlock(() => definitionOf(request.actionType), request);
}

/** Gives the action's progress messages as they come, and then its outcome. */
export function invokeAction(
  configuration: Configuration,
  { actionType, config }: wire.InvokeAction_Request,
): AsyncIterable<wire.InvokeAction_Event> {
  const events = new PassThrough({ objectMode: true });
  const progress = (message: string): void => void events.write({ progress: { message } });
  void catchAsDiagnostic<wire.InvokeAction_Event_Completed>(`Cannot run ${actionType}`, {}, async () => {
    const definition = definitionOf(actionType);
    const values = decode(definition.fields, config) ?? {};
    return { diagnostics: toWireDiagnostics(await invoke(definition, configuration.account, values, progress)) };
  }).then((completed) => events.end({ completed }));
  return events;
}
