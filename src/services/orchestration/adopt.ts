import * as v from "valibot";
import { unlessGone } from "../../cloud/errors.ts";
import { parseReply } from "../../cloud/rest/collection.ts";
import { maybeText } from "../../cloud/rest/shapes.ts";
import { type Rule, ruleFor } from "../adopt-relations.ts";
import { stacksNamed } from "./api.ts";
import { report } from "./report.ts";
import { stack } from "./stack.ts";

// Heat takes only a number, and lowers it to its own limit.
const EVERY_LEVEL = 100;
const resourceList = v.object({ resources: v.array(v.object({ physical_resource_id: maybeText })) });

export const orchestrationRules: Rule[] = [
  ruleFor(stack, {
    file: "stacks",
    omit: Object.keys(report.fields),
    cloudDefaults: { disable_rollback: [false] },
    describe: (row) => ({ row: { ...row, name: row.stack_name } }),
    async owns({ id, stack_name }, cloud) {
      const reply = await unlessGone(
        cloud.call(stacksNamed(stack_name), [id, "resources"], { query: { nested_depth: EVERY_LEVEL } }),
      );
      const { resources = [] } = reply ? parseReply(resourceList, reply.body, "a stack's resources") : {};
      // A router interface's id there is `<router>:subnet_id=<subnet>`, and it goes with its router.
      return resources.flatMap(({ physical_resource_id }) => physical_resource_id || []);
    },
  }),
];
