// TLS versions and ALPN protocols, where `[]` asks for Octavia's default. The API never says what that default is,
// so it is noted when it shows: after a create or an update that sent no list. The state holds `[]` while it stays.
import * as v from "valibot";
import type { Row } from "../../cloud/rest/collection.ts";
import type { Part } from "../../kit/part.ts";
import { type Field, string } from "../../schema/field.ts";
import { elementsOf } from "../../schema/meaning.ts";
import type { CreateOp } from "../../schema/operations.ts";
import { privateEntry } from "../../schema/private-state.ts";
import { NOT_READ } from "../../schema/values.ts";

type Choices<C extends string = string> = Field<string[] | undefined, "auto", readonly C[]>;
type Own = Record<string, Choices>;

const AWAITED = "?";
const textOf = (list: unknown): string => elementsOf(list).toSorted().join();
const isEmptyList = (value: unknown): boolean => Array.isArray(value) && value.length === 0;

export function choicesOf<C extends string>(doc: string, choices: readonly C[]): Choices<C> {
  return string(`${doc} \`[]\` restores the cloud's default.`)
    .oneOf(...choices)
    .set()
    .auto()
    .whenEmpty({ zero: "value" });
}

export function withDefault<Name extends string, C extends string>(
  name: Name,
  field: Choices<C>,
): Part<Row, Record<Name, Choices<C>>> {
  const noted = privateEntry(`default_${name}`, v.string());
  const listOf = ({ want }: CreateOp<Own>): string[] | undefined => (want[name]?.length ? want[name] : undefined);
  const awaitDefault = async (op: CreateOp<Own>): Promise<void> =>
    noted.set(op.privateState, isEmptyList(op.want[name]) ? AWAITED : undefined);
  const hooks: Part<Row, Own> = {
    fields: { [name]: field },
    createBody: (op) => ({ [name]: listOf(op) }),
    afterCreate: awaitDefault,
    // Octavia refuses an empty list.
    updateBody: (op) => ({ [name]: listOf(op) ?? null }),
    update: awaitDefault,
    read(row, { privateState }) {
      const isAtRest = row.provisioning_status === "ACTIVE";
      if (isAtRest && noted.get(privateState) === AWAITED) noted.set(privateState, textOf(row[name]));
      if (row[name] === undefined) return { [name]: NOT_READ };
      return { [name]: noted.get(privateState) === textOf(row[name]) ? [] : elementsOf(row[name]).map(String) };
    },
  };
  return hooks as Part<Row, Record<Name, Choices<C>>>;
}
