import { parseJson } from "../../cloud/json.ts";
import { lookup } from "../../kit/lookup.ts";
import { part } from "../../kit/part.ts";
import { asText } from "../../kit/plain.ts";
import { restResource } from "../../kit/rest-resource.ts";
import { utcTime } from "../../kit/timestamps.ts";
import { ref, string } from "../../schema/field.ts";
import { membersOf } from "../../schema/meaning.ts";
import { mapValues } from "../../schema/values.ts";
import { cronTriggers, equalTo, workflows } from "./api.ts";

const pairsIn = (text: unknown): Record<string, string> => mapValues(membersOf(parseJson(String(text))), asText);

// Mistral has these maps as JSON inside a string.
const values = part(cronTriggers, {
  fields: {
    workflow_input: string("The inputs of each run.").map().forceNew(),
    workflow_params: string("The parameters of each run.").map().forceNew(),
    created_at: string("When it was created.").computed(),
  },
  createBody: ({ want }) => ({
    workflow_input: JSON.stringify(want.workflow_input),
    workflow_params: JSON.stringify(want.workflow_params),
  }),
  read: (row) => ({
    workflow_input: pairsIn(row.workflow_input),
    workflow_params: pairsIn(row.workflow_params),
    created_at: utcTime(row.created_at),
  }),
});

export const cronTrigger = restResource("openstack_workflow_cron_trigger_v2", cronTriggers, {
  doc: "Runs a workflow on a schedule.",
  fields: {
    name: string("Its name, which no other trigger of the project may have.").required().forceNew(),
    workflow_id: ref(workflows, "The workflow to run.").required().forceNew(),
    pattern: string("When to run it, as in a crontab.").required().forceNew(),
    project_id: string("The project that owns it.").computed(),
  },
}).with(values);

export const cronTriggerLookup = lookup(cronTrigger, {
  doc: "Finds one cron trigger.",
  filters: ["workflow_id", "project_id"],
  outputs: ["workflow_id", "project_id", "pattern", "workflow_input", "workflow_params", "created_at"],
  fields: { name: string("Its name.").auto() },
  query: ({ name }) => ({ name: equalTo(name) }),
});
