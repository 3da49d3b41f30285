// Reads a saved plan, or its `show -json`. No error quotes its content.

import { readFile, stat } from "node:fs/promises";
import { resolve } from "node:path";
import * as v from "valibot";
import { errorCode } from "../cloud/errors.ts";
import { parseJson } from "../cloud/json.ts";
import type { EngineContext } from "../engine-cli/context.ts";
import { overrideSettings } from "../engine-cli/overrides.ts";
import { runEngine } from "../engine-cli/run-engine.ts";
import { withTemporaryFolder } from "../engine-cli/temporary-folder.ts";
import { isUtf16 } from "../engine-cli/text-files.ts";

/** A plan is parsed whole, which takes several times its size in memory. */
const MAX_PLAN_MIB = 256;

const members = v.record(v.string(), v.unknown());

const resourceChange = v.object({
  address: v.string(),
  module_address: v.optional(v.string(), ""),
  mode: v.string(),
  type: v.string(),
  name: v.string(),
  deposed: v.optional(v.string()),
  change: v.object({
    actions: v.array(v.string()),
    before: v.nullish(members),
    after: v.nullish(members),
    after_unknown: v.optional(v.unknown()),
    after_sensitive: v.optional(v.unknown()),
  }),
});
export type ResourceChange = v.InferOutput<typeof resourceChange>;

const resourceBlock = v.object({
  address: v.string(),
  provider_config_key: v.optional(v.string(), "openstack"),
  expressions: v.optional(members, {}),
});
export type ResourceBlock = v.InferOutput<typeof resourceBlock>;

export interface Module {
  readonly resources: ResourceBlock[];
  readonly module_calls: Record<string, { module?: Module | undefined }>;
}

const moduleShape: v.GenericSchema<unknown, Module> = v.object({
  resources: v.optional(v.array(resourceBlock), []),
  module_calls: v.optional(v.record(v.string(), v.object({ module: v.optional(v.lazy(() => moduleShape)) })), {}),
});

const providerBlock = v.object({
  full_name: v.optional(v.string()),
  module_address: v.optional(v.string()),
  expressions: v.optional(members, {}),
});

const planShape = v.object({
  format_version: v.pipe(v.string(), v.regex(/^[01]\./)),
  errored: v.optional(v.boolean()),
  variables: v.optional(v.record(v.string(), v.object({ value: v.optional(v.unknown()) })), {}),
  resource_changes: v.optional(v.array(resourceChange), []),
  configuration: v.object({
    provider_config: v.optional(v.record(v.string(), providerBlock), {}),
    root_module: v.optional(moduleShape, {}),
  }),
});
export type Plan = v.InferOutput<typeof planShape>;

/** An engine needs the provider that made the plan. Under `exec` that is ours, which the folder may not have. */
async function show(context: EngineContext, path: string): Promise<string> {
  const args = ["show", "-json", resolve(path)];
  const withOurs = async (folder: string): Promise<string> => {
    const settings = await overrideSettings(folder, context.engine, context.env);
    return runEngine({ ...context, env: { ...context.env, ...settings } }, args);
  };
  try {
    return await runEngine(context, args);
  } catch (error) {
    return withTemporaryFolder(withOurs).catch(() => {
      throw new Error(
        `${(error as Error).message}\nRun this in the plan's root module with the --engine that made it, or give its \`show -json\`.`,
      );
    });
  }
}

function whyNoPlan(json: unknown): string {
  if (!v.is(members, json)) return "It is not JSON in UTF-8, or is cut short. Save the output of `show -json PLAN`.";
  if ("@level" in json) return "It is the output of `plan -json`. Save that of `show -json PLAN` instead.";
  if ("values" in json || "lineage" in json) return "It is a state, not a plan.";
  return "It is no plan of a format that Stackwright knows.";
}

async function planAt(path: string, context: () => EngineContext): Promise<Plan> {
  const stats = await stat(path);
  if (stats.isDirectory()) throw new Error("It is a folder.");
  if (stats.size > MAX_PLAN_MIB * 2 ** 20) throw new Error(`It is larger than the limit of ${MAX_PLAN_MIB} MiB.`);
  const bytes = await readFile(path);
  if (isUtf16(bytes)) throw new Error("It is UTF-16. Save it as UTF-8.");
  const isZip = bytes.toString("latin1", 0, 2) === "PK";
  let json = isZip ? undefined : parseJson(new TextDecoder().decode(bytes));
  if (isZip || (v.is(members, json) && "encrypted_data" in json)) json = parseJson(await show(context(), path));
  const { success, output } = v.safeParse(planShape, json);
  if (!success) throw new Error(whyNoPlan(json));
  if (output.errored) throw new Error("The planning failed, so it cannot be applied.");
  return output;
}

/** `context` is asked for only if an engine must open the file. */
export function readPlan(path: string, context: () => EngineContext): Promise<Plan> {
  return planAt(path, context).catch((error: unknown) => {
    const reason = errorCode(error) === "ENOENT" ? "There is no such file." : (error as Error).message;
    throw new Error(`Cannot read the plan in ${path}: ${reason}`);
  });
}
