import { plainLookup } from "../../kit/lookup.ts";
import { utcTime } from "../../kit/timestamps.ts";
import { string } from "../../schema/field.ts";
import { equalTo, workflows } from "./api.ts";

export const workflowLookup = plainLookup("openstack_workflow_workflow_v2", workflows, {
  doc: "Finds one workflow.",
  fields: {
    name: string("Its name.").auto(),
    namespace: string("Its namespace.").auto(),
    project_id: string("The project that owns it.").auto(),
    input: string("The names of its inputs, with commas between them.").computed(),
    definition: string("Its source, in Mistral's language.").computed(),
    tags: string("Its tags.").set().computed(),
    scope: string("`private` or `public`.").computed(),
    created_at: string("When it was created.").computed(),
  },
  query: ({ name, namespace }) => ({ name: equalTo(name), namespace: equalTo(namespace) }),
  read: (row) => ({ created_at: utcTime(row.created_at) }),
});
