import type { Cloud } from "../cloud/cloud.ts";
import { CloudError, unlessGone } from "../cloud/errors.ts";
import type { Call } from "../cloud/rest/client.ts";
import { type Body, type Collection, unwrap } from "../cloud/rest/collection.ts";
import { type DataSourceDefinition, dataSource, type Resource, resource } from "../schema/definition.ts";
import { type Field, int, string } from "../schema/field.ts";
import type { Seen } from "../schema/inferred.ts";
import type { Fields } from "../schema/spec.ts";
import { pickFields } from "./lookup.ts";
import { plainBody, plainChanges, plainValues } from "./plain.ts";
import { wantedProject } from "./rest-listing.ts";
import { between } from "./text-fields.ts";

type Values = Readonly<Record<string, unknown>>;

/** One service's limits for a project: an object that always exists, under the project's id. */
export interface Quota<L extends Fields = Fields> {
  readonly collection: Collection;
  /** Each maps to its API key; a `providerOnly` one is left to the hooks. */
  readonly limits: L;
  /** What every request about this project needs, such as headers. */
  options?(cloud: Cloud, project: string): Promise<Partial<Call>>;
  /** Adds to a write. */
  body?(want: Values, changed: (name: string) => boolean): Body;
  /** Values that the row does not hold under their API keys. A data source has no `known`. */
  read?(row: Body, known: Values | undefined): Values;
}

/** Services keep a limit in a 32-bit column. */
export function limit(objects: string, most = 2 ** 31 - 1): Field<number, "auto"> {
  return int(`The most ${objects}; -1 for no limit.`).check(between(-1, most)).auto();
}

export const quotaId = (cloud: Cloud, project: string): string => `${project}/${cloud.region ?? ""}`;

async function readLimits(quota: Quota, cloud: Cloud, project: string, known?: Values): Promise<Seen<Fields>> {
  const { body } = await cloud.call(quota.collection, [project], await quota.options?.(cloud, project));
  const row = unwrap(quota.collection, body);
  return { ...plainValues(quota.limits, row), ...(quota.read?.(row, known) as Seen<Fields>), project_id: project };
}

async function setLimits(quota: Quota, cloud: Cloud, project: string, body: Body): Promise<void> {
  if (Object.keys(body).length === 0) return;
  await cloud.update(quota.collection, project, body, { ...(await quota.options?.(cloud, project)), repeatable: true });
}

const limitedProject = string("The project to limit.").required().forceNew();

/** `subject` completes "A project's ... limits". */
export function quotaResource<L extends Fields>(
  type: string,
  subject: string,
  quota: Quota<L>,
): Resource<{ project_id: typeof limitedProject } & L> {
  const fields = { project_id: limitedProject, ...quota.limits };
  const { definition } = resource<Fields>(type, {
    doc: `A project's ${subject} limits. It needs admin. Omitted limits stay as they are, and so do all on destroy.`,
    fields,
    timeouts: { create: "10m", update: "10m", delete: "10m" },
    // The state's id is as the import spelt it, which may be without the region.
    identity: { format: "<project id>/<region>", ofState: ({ project_id, region }) => `${project_id}/${region ?? ""}` },
    keys: { by: [["project_id"]], parent: "project_id" },
    setsLimits: (planned) => ({
      service: quota.collection.service,
      project: planned.project_id,
      limits: { ...plainBody(quota.limits, planned), ...quota.body?.(planned, () => true) },
    }),
    // Every project has limits, so the list is those of the one project that is asked for.
    async *list(op) {
      const projectId = op.parent ?? (await wantedProject(op));
      if (projectId) yield { id: quotaId(op.cloud, projectId), values: { project_id: projectId }, projectId };
    },
    async create({ cloud, want }) {
      const project = String(want.project_id);
      await setLimits(quota, cloud, project, { ...plainBody(quota.limits, want), ...quota.body?.(want, () => true) });
      return quotaId(cloud, project);
    },
    async read({ cloud, id, known }) {
      const [project = id, region] = id.split("/");
      const isImport = known.project_id === undefined;
      if (isImport && region && cloud.region && region !== cloud.region) {
        throw new CloudError(
          `The id names the region ${region}. Import it with a provider for that region, not ${cloud.region}.`,
        );
      }
      return unlessGone(readLimits(quota, cloud, project, known));
    },
    update({ cloud, want, changed }) {
      const body = { ...plainChanges(quota.limits, want, changed), ...quota.body?.(want, changed) };
      return setLimits(quota, cloud, String(want.project_id), body);
    },
    // A service's own delete restores the defaults, which may be no limits at all.
    async delete() {},
  });
  return { fields, definition };
}

export function quotaLookup(type: string, subject: string, quota: Quota): DataSourceDefinition {
  return dataSource<Fields>(type, {
    doc: `Reads a project's ${subject} limits.`,
    fields: {
      project_id: string("The project.").required(),
      ...pickFields(quota.limits, Object.keys(quota.limits), () => "computed"),
    },
    async read({ cloud, want }) {
      const project = String(want.project_id);
      return { ...(await readLimits(quota, cloud, project)), id: quotaId(cloud, project) };
    },
  });
}
