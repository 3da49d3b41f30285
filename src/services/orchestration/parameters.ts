import * as v from "valibot";
import type { Cloud } from "../../cloud/cloud.ts";
import { unlessHidden } from "../../cloud/errors.ts";
import { parseJson } from "../../cloud/json.ts";
import { parseReply } from "../../cloud/rest/collection.ts";
import { anyObject } from "../../cloud/rest/shapes.ts";
import { part } from "../../kit/part.ts";
import { asText } from "../../kit/plain.ts";
import { sortedJson } from "../../kit/text-fields.ts";
import { int, string } from "../../schema/field.ts";
import { NOT_READ } from "../../schema/values.ts";
import { type Stack, stacks, stacksNamed } from "./api.ts";

/** What Heat shows for a hidden parameter. Upstream stores it in the state. */
export const MASK = "******";

const FLAGS = { True: /^(t|true|on|y|yes|1)$/i, False: /^(f|false|off|n|no|0)$/i };

/** Heat shows a value as it has parsed it: "yes" as "True", "1.50" as "1.5", and JSON with its own spacing. */
function means(given: string, shown: string): boolean {
  if (shown === "True" || shown === "False") return FLAGS[shown].test(given.trim());
  const [one, other] = [parseJson(given), parseJson(shown)];
  const isNumber = given.trim() !== "" && shown !== "" && Number(given) === Number(shown);
  return given === shown || shown === MASK || isNumber || (one !== undefined && sortedJson(one) === sortedJson(other));
}

const environment = v.object({ parameters: v.nullish(anyObject, {}) });

/** The parameters that the stack was given, as opposed to those left at their defaults. */
async function givenNames(cloud: Cloud, stack: Stack): Promise<string[]> {
  const reply = await unlessHidden(cloud.call(stacksNamed(stack.stack_name), [stack.id, "environment"]));
  const given = reply ? parseReply(environment, reply.body, "a stack's environment").parameters : stack.parameters;
  return Object.keys(given).filter((name) => !name.startsWith("OS::"));
}

export const parameters = part(stacks, {
  fields: {
    parameters: string("Values for the template's parameters. The state holds them unencrypted.").map(),
    parameters_wo: string("Further values, kept out of plans and state. Make them `hidden` in the template.")
      .map()
      .sensitive()
      .writeOnly()
      .requires("parameters_wo_version"),
    parameters_wo_version: int("Change this number to send `parameters_wo` again.")
      .whenEmpty({ zero: "value" })
      .requires("parameters_wo"),
  },
  async read(stack, { cloud, known, importing }) {
    const names = importing ? await givenNames(cloud, stack) : Object.keys(known.parameters);
    const pairs = names.flatMap((name) => {
      if (!Object.hasOwn(stack.parameters, name)) return [];
      const [given, shown] = [known.parameters[name], asText(stack.parameters[name])];
      return [[name, given !== undefined && means(given, shown) ? given : shown]];
    });
    return {
      parameters: Object.fromEntries(pairs),
      parameters_wo: NOT_READ,
      parameters_wo_version: known.parameters_wo_version,
    };
  },
});
