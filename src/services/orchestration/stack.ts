import type { Cloud } from "../../cloud/cloud.ts";
import { CloudError, unlessFailed, unlessGone, unlessHidden } from "../../cloud/errors.ts";
import { carries, newToken } from "../../cloud/recovery/token.ts";
import { deleteAndWait } from "../../cloud/rest/background.ts";
import { anyRow, type Body } from "../../cloud/rest/collection.ts";
import { failureOf, isGone, pendingStatus, waitFor, waitWhile } from "../../cloud/rest/status.ts";
import { erasesItself } from "../../kit/erasures.ts";
import { droppedKeys } from "../../kit/metadata.ts";
import { restResource } from "../../kit/rest-resource.ts";
import { indirectUse } from "../../kit/usage.ts";
import { string } from "../../schema/field.ts";
import { isUnconfirmed } from "../../schema/imported.ts";
import { namesOf, type State } from "../../schema/inferred.ts";
import { membersOf } from "../../schema/meaning.ts";
import { isBlank } from "../../schema/values.ts";
import { type Stack, stacks, stacksNamed } from "./api.ts";
import { inputs } from "./inputs.ts";
import { MASK, parameters } from "./parameters.ts";
import { report } from "./report.ts";
import { TemplateFiles } from "./template-files.ts";

type Inputs = State<typeof inputs & typeof parameters.fields>;

async function requestFor(cloud: Cloud, want: Inputs): Promise<Body & { files: Record<string, string> }> {
  const reader = new TemplateFiles(cloud);
  const stated = Object.entries(want.parameters).filter(([, value]) => value !== MASK);
  return {
    template: await reader.open("template", want.template_opts),
    environment: await reader.open("environment", want.environment_opts),
    files: reader.files,
    parameters: { ...Object.fromEntries(stated), ...want.parameters_wo },
    disable_rollback: want.disable_rollback,
    timeout_mins: want.timeout,
    tags: want.tags.filter(Boolean).join(",") || undefined,
  };
}

/** How long Heat may take to begin a rollback. After some failures of its own it begins none. */
const ROLLBACK_START_MS = 15_000;

/** Heat shows a failure for a moment before it rolls that back, and the next run must not meet the rollback. */
async function awaitRollback(cloud: Cloud, name: string, id: string): Promise<void> {
  let failedAt: number | undefined;
  await waitWhile(cloud, stacksNamed(name), id, (status) => {
    if (!/^(CREATE|UPDATE)_FAILED$/.test(status)) return stacks.status?.pending?.test(status) ?? false;
    failedAt ??= performance.now();
    return performance.now() - failedAt < cloud.connection.scaled(ROLLBACK_START_MS);
  });
}

/** Heat has stored the status of the work by the time that it answers, so the status seen is this request's. */
async function awaitResult(cloud: Cloud, name: string, id: string, { disable_rollback }: Inputs): Promise<void> {
  if (!disable_rollback) await awaitRollback(cloud, name, id);
  const hasEnded = (stack: Stack): boolean => !pendingStatus(stacks, stack) && !failureOf(stacks, stack);
  const done = await waitFor(cloud, stacksNamed(name), id, hasEnded);
  if (/^(CREATE|UPDATE)_/.test(done.stack_status)) return;
  const cause = (await lastFailure(cloud, name, id)) ?? done.stack_status_reason;
  throw new CloudError(`The Heat stack ${id} is in status ${done.stack_status}: ${cause}`);
}

/** After a rollback the stack's own reason tells only of that. */
async function lastFailure(cloud: Cloud, name: string, id: string): Promise<string | undefined> {
  const events = {
    name: "event",
    service: stacks.service,
    path: ["stacks", name, id, "events"],
    listEnvelope: "events",
    shape: anyRow,
  };
  const newest = await unlessFailed(cloud.list(events, { resource_status: "FAILED", sort_dir: "desc" }, 0));
  return newest?.[0] && String(newest[0].resource_status_reason);
}

const declared = restResource("openstack_orchestration_stack_v1", stacks, {
  doc: "The objects that a Heat template describes. Deleting the stack deletes them.",
  usage: [indirectUse("template_opts", "environment_opts", "parameters")],
  erases: erasesItself("any disks of the Heat stack"),
  fields: {
    name: string("Its name, which no other stack of the project may have.")
      .api("stack_name")
      .required()
      .forceNew()
      .replacesOnRequest(),
    ...inputs,
  },
  timeouts: { create: "60m", update: "60m", delete: "30m" },
})
  .with(parameters)
  .with(report);

/** The template and the environment as Heat has stored them, which is as JSON. */
async function sourcesOf(cloud: Cloud, { id, stack_name }: Stack): Promise<Record<string, Record<string, string>>> {
  const stored = async (name: string): Promise<Body> =>
    membersOf((await unlessHidden(cloud.call(stacksNamed(stack_name), [id, name])))?.body);
  const [template, { resource_registry, parameter_defaults }] = await Promise.all([
    stored("template"),
    stored("environment"),
  ]);
  const { resources, ...types } = membersOf(resource_registry);
  const environment = [resources, types, parameter_defaults].every(isBlank)
    ? {}
    : { resource_registry, parameter_defaults };
  const asOption = (document: Body): Record<string, string> =>
    isBlank(document) ? {} : { Bin: JSON.stringify(document, null, 2) };
  return { template_opts: asOption(template), environment_opts: asOption(environment) };
}

export const stack = declared.override((base) => ({
  plan(draft) {
    // A configuration spells these its own way, or names a file.
    for (const name of ["template_opts", "environment_opts"] as const) {
      if (isUnconfirmed(draft.privateState, name) && !isBlank(draft.config[name]) && draft.changed(name))
        draft.recordOnly(name);
    }
    base.plan(draft);
  },
  async create({ cloud, want }) {
    const request = await requestFor(cloud, want);
    // A file that nothing names is stored and has no effect, so this token need not be removed.
    const token = newToken();
    const body = { ...request, stack_name: want.name, files: { ...request.files, [token]: "" } };
    const created = await cloud.create(stacks, body, {
      wrap: (sent) => sent,
      proves: async (through, { id }) =>
        carries((await unlessGone(through.call(stacksNamed(want.name), [id, "files"])))?.body, token),
    });
    return created.id;
  },
  finish: ({ cloud, id, want }) => awaitResult(cloud, want.name, id, want),
  async read(op) {
    // An import may give the stack's name, and upstream then keeps that as the id.
    const { name } = op.known;
    const byName = name && name !== op.id ? await op.cloud.get(stacksNamed(name), op.id) : undefined;
    const found = byName ?? (await op.cloud.get(stacks, op.id));
    if (!found || isGone(stacks, found)) return undefined;
    const failure = failureOf(stacks, found);
    if (failure) op.warn(failure);
    return {
      ...(await declared.readRow(found, op)),
      ...(op.importing && (await sourcesOf(op.cloud, found))),
      id: found.id,
    };
  },
  async update({ cloud, id, want, prior, changed }) {
    const isSent = changed(...namesOf({ ...inputs, ...parameters.fields })) || prior.status === "UPDATE_FAILED";
    if (!isSent) return;
    const request = await requestFor(cloud, { ...want, tags: changed("tags") ? want.tags : prior.tags });
    // Under ignore_changes a hidden value is not known here. A PATCH keeps what it is not sent.
    const options = Object.values(want.parameters).includes(MASK)
      ? {
          method: "PATCH" as const,
          body: { ...request, clear_parameters: droppedKeys(prior.parameters, want.parameters) },
        }
      : { method: "PUT" as const, body: request };
    await cloud.call(stacksNamed(prior.name), [id], options);
    await awaitResult(cloud, prior.name, id, want);
  },
  async delete({ cloud, id }) {
    const found = await cloud.fetch(stacks, id);
    if (found && !isGone(stacks, found)) await deleteAndWait(cloud, stacksNamed(found.stack_name), id);
  },
}));
