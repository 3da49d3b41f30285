// A link between objects that has no id of its own, such as a role assignment or a project's access to a flavor.

import type { Cloud } from "../cloud/cloud.ts";
import { CloudError, ConflictError, unlessGone } from "../cloud/errors.ts";
import { exactlyOnce } from "../cloud/recovery/exactly-once.ts";
import type { RestClient } from "../cloud/rest/client.ts";
import type { Service } from "../cloud/services.ts";
import { type Resource, type ResourceDeclaration, resource } from "../schema/definition.ts";
import type { Name, Seen, State } from "../schema/inferred.ts";
import type { ListOp } from "../schema/listing.ts";
import type { Operations } from "../schema/operations.ts";
import type { Fields } from "../schema/spec.ts";
import { createLink } from "./links.ts";

type Ends<F extends Fields> = Partial<Record<Name<F>, string | undefined>>;

interface GrantDeclaration<F extends Fields>
  extends Pick<ResourceDeclaration<F>, "doc" | "fields" | "rules" | "timeouts" | "erases">,
    Pick<Operations<NoInfer<F>>, "plan"> {
  /** What messages call it, such as "role assignment". */
  readonly name: string;
  readonly service: Service;
  /** Its id is these fields, joined by slashes. One that is unset leaves its place empty. */
  readonly idParts: readonly Name<NoInfer<F>>[];
  /** The ends of every such link that the login can see. Others than those of `op.projectId` may be left out. */
  all(op: ListOp): Promise<Ends<NoInfer<F>>[]>;
  /** The field that names the project which it is given to or on. */
  readonly project?: Name<NoInfer<F>>;
  /** The service answers before it has done the work. */
  readonly isAsynchronous?: boolean;
  /** Here and in `revoke`, the service's "not found" means that it is not there. */
  exists(cloud: RestClient, ends: State<NoInfer<F>>): Promise<boolean>;
  /** It must not repeat a request whose outcome is unknown. */
  give(cloud: Cloud, ends: State<NoInfer<F>>): Promise<unknown>;
  revoke(cloud: Cloud, ends: State<NoInfer<F>>): Promise<unknown>;
}

/** Every field must be text, `forceNew` and part of the id. */
export function grant<F extends Fields>(type: string, declaration: GrantDeclaration<F>): Resource<F> {
  const { doc, fields, rules = {}, name, service, idParts, project, give, revoke } = declaration;
  const format = idParts.map((part) => `<${part.replaceAll("_", " ")}>`).join("/");
  const exists = async (cloud: RestClient, ends: State<F>): Promise<boolean> =>
    (await unlessGone(declaration.exists(cloud, ends))) ?? false;

  const idOf = (ends: Ends<F> | State<F>): string => idParts.map((part) => ends[part] ?? "").join("/");
  const isRequired = (part: string): boolean => fields[part]?.spec.mode === "required";

  function parse(id: string): State<F> | undefined {
    const texts = id.split("/");
    const ends = Object.fromEntries(idParts.map((part, index) => [part, texts[index] || undefined])) as State<F>;
    const complete = idParts.every((part) => ends[part] || !isRequired(part));
    const sound = Object.values<(want: State<F>) => unknown>(rules).every((rule) => !rule(ends));
    return texts.length === idParts.length && complete && sound ? ends : undefined;
  }

  function endsOf(id: string): State<F> {
    const ends = parse(id);
    if (!ends) throw new CloudError(`The id ${JSON.stringify(id)} does not have the form ${format}.`);
    return ends;
  }

  async function settle(cloud: Cloud, id: string, wanted: boolean): Promise<void> {
    if (!declaration.isAsynchronous) return;
    const goal = `the ${name} ${id} to be ${wanted ? "created" : "deleted"}`;
    await cloud.deadline.until(goal, async () => (await exists(cloud, endsOf(id))) === wanted || undefined);
  }

  return resource(type, {
    doc,
    fields,
    rules,
    timeouts: declaration.timeouts,
    erases: declaration.erases,
    plan: declaration.plan,
    identity: { format, parse: (id) => parse(id) && { id } },
    keys: { by: [idParts.filter(isRequired)], also: idParts.filter((part) => !isRequired(part)) },
    async *list(op) {
      for (const ends of await declaration.all(op)) {
        const values = Object.fromEntries(idParts.map((part) => [part, ends[part] ?? null]));
        yield { id: idOf(ends), values, projectId: project && ends[project] };
      }
    },
    async create({ cloud, want }) {
      const id = idOf(want);
      const ends = endsOf(id);
      const plain = cloud.forProbes();
      if (await exists(plain, ends)) {
        throw new ConflictError(`The ${name} exists already. To manage it, run: tofu import ${type}.<name> ${id}`);
      }
      const send = (): Promise<unknown> => give(cloud, ends);
      const link = { name, service, id, ends: Object.values(ends), send };
      await createLink(cloud, { ...link, exists: (through) => exists(through === cloud ? plain : through, ends) });
      return id;
    },
    finish: ({ cloud, id }) => settle(cloud, id, true),
    async read({ cloud, id }) {
      const ends = endsOf(id);
      return (await exists(cloud, ends)) ? (ends as Seen<F>) : undefined;
    },
    async delete({ cloud, id }) {
      const ends = endsOf(id);
      await exactlyOnce(cloud, {
        send: () => unlessGone(revoke(cloud, ends)),
        tookEffect: async () => !(await exists(cloud, ends)),
      });
      await settle(cloud, id, false);
    },
  });
}
