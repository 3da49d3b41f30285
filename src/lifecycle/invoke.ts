import type { Account } from "../cloud/account.ts";
import type { ActionDefinition } from "../schema/definition.ts";
import { parseDuration } from "../schema/duration.ts";
import type { Values } from "../schema/values.ts";
import { type Diagnostic, failure, hasErrors } from "./diagnostic.ts";
import { present } from "./present.ts";
import { Run } from "./run.ts";
import { validate } from "./validate.ts";
import { removeToken } from "./write.ts";

/** Runs an action to its end. It checks the arguments again, since some may have been unknown in the plan. */
export async function invoke(
  definition: ActionDefinition,
  account: Account,
  config: Values,
  progress: (message: string) => void,
): Promise<Diagnostic[]> {
  const { type, fields, timeout } = definition;
  const problems = validate(definition, config);
  if (hasErrors(problems)) return problems;
  const timeoutMs = parseDuration(String(config.timeout || timeout));
  const run = new Run(account, type, { state: config, privateState: {} }, timeoutMs);
  const errors: Diagnostic[] = [];
  try {
    await definition.invoke({ ...run.op, want: present(fields, config), progress });
  } catch (error) {
    errors.push(failure(`Cannot run ${type}`, error));
  }
  const { tokenHolder } = run.op.cloud.creates;
  if (tokenHolder) await removeToken(run.op, tokenHolder);
  return run.outcome(undefined, ...errors).diagnostics;
}
