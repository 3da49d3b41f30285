// Ids of the form <parent>/<child>.
import { CloudError } from "../cloud/errors.ts";
import type { Name } from "../schema/inferred.ts";
import type { Operations } from "../schema/operations.ts";
import type { Fields } from "../schema/spec.ts";

const TWO_PARTS = /^([^/]+)\/([^/]+)$/;

/** For a resource whose own id has two parts. */
export function splitId(id: string, format: string): [parent: string, child: string] {
  const [, parent, child] = TWO_PARTS.exec(id) ?? [];
  if (!parent || !child) throw new CloudError(`The id must have the form ${format}.`);
  return [parent, child];
}

interface ChildIdentity<Parent extends string> {
  readonly format: string;
  parse(text: string): { id: string; known: Record<Parent, string> } | undefined;
  of(id: string, want: Partial<Record<Parent, unknown>>): string;
  ofState(state: Readonly<Record<string, unknown>> & { readonly id: string }): string;
}

/** For an object that has an id of its own, but is found only below the one in its `parent` field. */
export function childIdentity<Parent extends string>(
  parent: Parent,
  format: string,
  idHasParent = false,
): ChildIdentity<Parent> {
  return {
    format,
    of: (id, want) => `${want[parent]}/${id}`,
    ofState: (state) => (idHasParent ? state.id : `${state[parent]}/${state.id}`),
    parse(text) {
      const [, parentId, id] = TWO_PARTS.exec(text) ?? [];
      return id ? { id: idHasParent ? text : id, known: { [parent]: parentId } as Record<Parent, string> } : undefined;
    },
  };
}

/** Wraps the operations of a resource whose state has the id in its `parent` field before the object's own. */
export function withParentInId<F extends Fields>(
  parent: Name<F>,
  base: Required<Operations<F>>,
): Partial<Operations<F>> {
  const own = <Op extends { id: string }>(op: Op): Op => ({ ...op, id: op.id.slice(op.id.indexOf("/") + 1) });
  return {
    create: async (op) => `${op.want[parent]}/${await base.create(op)}`,
    finish: (op) => base.finish(own(op)),
    read: (op) => base.read(own(op)),
    update: (op) => base.update(own(op)),
    delete: (op) => base.delete(own(op)),
  };
}
