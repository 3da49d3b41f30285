import { expect, test } from "vitest";
import { Account } from "../../../src/cloud/account.ts";
import { resources } from "../../../src/services/index.ts";
import { reply, scriptedCloud } from "../../support/scripted-cloud.ts";

/** Waits for a new stack whose reads show these statuses, the last one for ever. */
async function finish(statuses, disable_rollback, backoffMs) {
  const heat = await scriptedCloud();
  heat.catalog.push(["orchestration", heat.api.url]);
  const shown = (stack_status) =>
    reply(200, { stack: { id: "s", stack_name: "web", stack_status, stack_status_reason: "no room" } });
  heat.api.script(...statuses.map(shown));
  const cloud = new Account(await heat.open({}, { backoffMs })).begin(undefined, 60_000);
  const error = await resources
    .get("openstack_orchestration_stack_v1")
    .finish({ cloud, id: "s", want: { name: "web", disable_rollback } })
    .catch((each) => each);
  return { message: error?.message, reads: heat.api.seen.length };
}

test("a failure that Heat goes on to roll back is reported once the rollback has ended", async () => {
  const statuses = ["CREATE_FAILED", "CREATE_FAILED", "ROLLBACK_IN_PROGRESS", "ROLLBACK_COMPLETE"];
  expect((await finish(statuses, false, 500)).message).toMatch(/in status ROLLBACK_COMPLETE: no room/);
});

test("a failure that Heat never rolls back is reported as it stands", async () => {
  expect((await finish(["CREATE_FAILED"], false, 1)).message).toMatch(/in status CREATE_FAILED: no room/);
});

test("without rollback a failure is reported at its first sight", async () => {
  expect(await finish(["CREATE_FAILED"], true, 500)).toEqual({
    message: expect.stringMatching(/in status CREATE_FAILED: no room/),
    reads: 1,
  });
});
