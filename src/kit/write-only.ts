import { type Field, int, string } from "../schema/field.ts";

type WriteOnlySecret<Name extends string> = Record<`${Name}_wo`, Field<string, "optional", string, true>> &
  Record<`${Name}_wo_version`, Field<number | undefined, "optional", number>>;

/**
 * The form of the secret argument `name` that stays out of plans and state. Nothing can tell that its value has
 * changed, so an update sends it when `<name>_wo_version` is `changed`.
 */
export function writeOnlySecret<Name extends string>(name: Name, doc: string): WriteOnlySecret<Name> {
  const [secret, version] = [`${name}_wo`, `${name}_wo_version`];
  return {
    [secret]: string(doc).sensitive().writeOnly().api(name).conflicts(name).requires(version),
    [version]: int(`Change this number to send \`${secret}\` again.`)
      .providerOnly()
      .whenEmpty({ zero: "value" })
      .requires(secret),
  } as WriteOnlySecret<Name>;
}
