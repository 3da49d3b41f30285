// What Heat tells about a stack. Upstream's schema lets a configuration set these, to no effect.
import { part } from "../../kit/part.ts";
import { asText, plainValues } from "../../kit/plain.ts";
import { utcTime } from "../../kit/timestamps.ts";
import { block, type Field, string } from "../../schema/field.ts";
import { namesOf, type Seen } from "../../schema/inferred.ts";
import { UNKNOWN } from "../../schema/values.ts";
import { stacks } from "./api.ts";
import { inputs } from "./inputs.ts";
import { parameters } from "./parameters.ts";

const told = (doc: string): Field<string, "auto"> => string(`${doc} Setting it has no effect.`).auto();

const plain = {
  status: told("Its status, such as `CREATE_COMPLETE`.").api("stack_status"),
  status_reason: told("Heat's explanation of the status.").api("stack_status_reason"),
  description: told("The template's description."),
  template_description: told("The same."),
  capabilities: string("Heat leaves it empty.").list().auto(),
  notification_topics: string("Heat leaves it empty.").list().auto(),
};

const fields = {
  ...plain,
  creation_time: told("When it was created."),
  updated_time: told("When it was last updated."),
  outputs: block("The template's outputs. Setting them has no effect. An update's plan shows those from before it.", {
    output_key: string("Its name.").required(),
    output_value: string("Its value. One that is no text is given as JSON.").required(),
    description: string("Its description.").auto(),
  })
    .list()
    .auto(),
};

const uses = { ...inputs, ...parameters.fields };

export const report = part(stacks, {
  fields,
  uses,
  plan(draft) {
    if (!draft.prior) return;
    draft.keep(...namesOf(fields));
    // A failed update has stored its inputs already, so nothing else would show that it is still to be done.
    const isDue = draft.prior.status === "UPDATE_FAILED" || namesOf(uses).some((name) => draft.sends(name));
    // The outputs stay known: an unknown one would replace what refers to it, even if it turned out the same.
    if (isDue) for (const name of ["status", "status_reason", "updated_time"] as const) draft.set(name, UNKNOWN);
    if (draft.sends("template_opts")) {
      for (const name of ["description", "template_description"] as const) draft.set(name, UNKNOWN);
    }
  },
  read(stack, { known }) {
    // Heat's order varies, and configurations refer to outputs by position.
    const earlier = known.outputs.map(({ output_key }) => output_key);
    const position = (key: string): number => (earlier.includes(key) ? earlier.indexOf(key) : earlier.length);
    const outputs = stack.outputs
      .map((output) => ({ ...output, output_value: asText(output.output_value ?? "") }))
      .sort((a, b) => position(a.output_key) - position(b.output_key));
    return {
      ...(plainValues(plain, stack) as Seen<typeof plain>),
      creation_time: utcTime(stack.creation_time),
      updated_time: utcTime(stack.updated_time),
      outputs,
    };
  },
});
