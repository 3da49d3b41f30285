import type { Row } from "../cloud/rest/collection.ts";
import { elementsOf, membersOf } from "../schema/meaning.ts";
import type { CreateOp } from "../schema/operations.ts";
import { type AnyField, nestedFields } from "../schema/spec.ts";
import { isBlank } from "../schema/values.ts";
import type { Part } from "./part.ts";
import { plainBody, plainValues } from "./plain.ts";

/** A check for a set of blocks whose schema, as upstream has it, sets no limit. */
export const atMostOne = (blocks: readonly unknown[]): string | undefined =>
  blocks.length > 1 ? "may be given once at most" : undefined;

/** A block that the API has as one object, under the same name. */
export function singleBlock<Key extends string, Block extends AnyField>(
  key: Key,
  field: Block,
): Part<Row, Record<Key, Block>> {
  const members = nestedFields(field.spec) ?? {};
  const body = ({ want }: CreateOp<Record<string, AnyField>>): Record<string, unknown> => {
    const object = plainBody(members, membersOf(elementsOf(want[key])[0]));
    return { [key]: isBlank(object) ? undefined : object };
  };
  const read = (row: Row): Record<string, unknown> => ({
    [key]: isBlank(row[key]) ? [] : [plainValues(members, membersOf(row[key]))],
  });
  return { fields: { [key]: field }, createBody: body, updateBody: body, read } as unknown as Part<
    Row,
    Record<Key, Block>
  >;
}
