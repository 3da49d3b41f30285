import { expect, onTestFinished, test } from "vitest";
import type { Fault } from "../../../scripts/rig/faults.ts";
import { behindProxy, firstWrites, setUp } from "../../support/real.ts";

const TYPE = "orchestration_stack_v1";

const stack = (name, fail = false) => ({
  name,
  template_opts: {
    Bin: JSON.stringify({
      heat_template_version: "2018-08-31",
      resources: { work: { type: "OS::Heat::TestResource", properties: { fail } } },
    }),
  },
});

test.for([
  [true, "CREATE_FAILED"],
  [false, "ROLLBACK_COMPLETE"],
] as const)(
  "a failed create gives Heat's reason and keeps the id (disable_rollback: %s)",
  async ([disable_rollback, status], context) => {
    const { cloud, run, name } = await setUp(context, ["orchestration"]);
    const failing = run.resource(TYPE);
    onTestFinished(() => failing.destroy());
    await expect(failing.apply({ ...stack(name, true), disable_rollback })).rejects.toThrow(
      new RegExp(`${status}.*Test Resource failed`, "s"),
    );
    expect(failing.tainted).toBe(true);
    expect((await cloud.http("orchestration").get(`stacks/${name}/${failing.id}`)).stack.stack_status).toBe(status);
  },
);

test("a stack is found after a lost reply", async (context) => {
  const { cloud, name } = await setUp(context, ["orchestration"]);
  const { create, posts } = await behindProxy(context, cloud.env(), firstWrites());
  expect((await create(TYPE, stack(name))).state.status).toBe("CREATE_COMPLETE");
  expect(posts("stacks")).toBe(1);
});

test.for<Fault>(["reset", "lost, reset"])(
  "a create never takes the stack that has its name (fault: %s)",
  async (fault, context) => {
    const { cloud, create, name } = await setUp(context, ["orchestration"]);
    const owner = await create(TYPE, stack(name));
    const rival = (await behindProxy(context, cloud.env(), firstWrites(fault))).run.resource(TYPE);
    await expect(rival.apply(stack(name))).rejects.toThrow(/already exists/);
    expect(rival.state).toBeUndefined();
    await owner.settles(stack(name));
  },
);
