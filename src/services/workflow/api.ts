import type { Collection, Row } from "../../cloud/rest/collection.ts";
import { maybeText, row } from "../../cloud/rest/shapes.ts";

const shape = row({ created_at: maybeText });

function mistral<Name extends string>(
  name: Name,
  plural: string,
): Collection<Row & { created_at?: string | null | undefined }, Name> {
  return { name, service: "workflow", path: [plural], listEnvelope: plural, shape, synchronous: true };
}

/** Mistral reads a colon in a filter as the end of an operator, so each value says its own. */
export const equalTo = (value: string | undefined): string | undefined => value && `eq:${value}`;

export const workflows = mistral("workflow", "workflows");

export const cronTriggers = {
  ...mistral("cron trigger", "cron_triggers"),
  recovery: { unique: true, narrowBy: ["name"], filterText: (name: string): string => `eq:${name}` },
};
