// Ids of the form <parent>/<child>.
import { CloudError } from "../cloud/errors.ts";

const TWO_PARTS = /^([^/]+)\/([^/]+)$/;

/** For a resource whose own id has two parts. */
export function splitId(id: string, format: string): [parent: string, child: string] {
  const [, parent, child] = TWO_PARTS.exec(id) ?? [];
  if (!parent || !child) throw new CloudError(`The id must have the form ${format}.`);
  return [parent, child];
}

interface ChildImport<Parent extends string> {
  readonly format: string;
  parse(text: string): { id: string; known: Record<Parent, string> } | undefined;
}

/** For an object that has an id of its own, but is found only below the one in its `parent` field. */
export function importBelow<Parent extends string>(parent: Parent, format: string): ChildImport<Parent> {
  return {
    format,
    parse(text) {
      const [, parentId, id] = TWO_PARTS.exec(text) ?? [];
      return id ? { id, known: { [parent]: parentId } as Record<Parent, string> } : undefined;
    },
  };
}
