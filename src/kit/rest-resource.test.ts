import { expect, test } from "vitest";
import { anyRow, type Collection } from "../cloud/rest/collection.ts";
import { failureOf, isGone, pendingStatus } from "../cloud/rest/status.ts";
import { string } from "../schema/field.ts";
import { restResource } from "./rest-resource.ts";

const things: Collection = {
  name: "thing",
  service: "network",
  path: ["things"],
  listEnvelope: "things",
  shape: anyRow,
};
const thing = restResource("thing", things, { doc: "A thing.", fields: { name: string("Its name.") } });
const read = () => ({});

test("a flag that a collection would lose is refused", () => {
  expect(() => string("Keys.").sensitive().forceNew().list()).toThrow("sensitive and forceNew must come after list()");
  expect(() => string("Keys.").required().set()).toThrow("required must come after set()");
});

test("a part that uses a field which the resource lacks is refused", () => {
  expect(() => thing.with({ fields: {}, uses: { size: string("Its size.") }, read }).definition).toThrow("uses size");
});

test("the rules of two parts for one field both count", () => {
  const refusing = (bad) => ({ fields: {}, read, rules: { name: ({ name }) => name === bad && `is ${bad}` } });
  const { rules } = thing.with(refusing("a")).with(refusing("b")).definition;
  expect(["a", "b", "c"].map((name) => rules.name({ name }))).toEqual(["is a", "is b", undefined]);
});

test("a service's own status key and words need no change to generic code", () => {
  const status = { key: "stack_status", pending: /_IN_PROGRESS$/, failed: /_FAILED$/, gone: /^DELETE_COMPLETE$/ };
  const stacks = { ...things, status, fault: (row) => row.stack_status_reason };
  const row = (stack_status) => ({ id: "1", stack_status, stack_status_reason: "No valid host." });
  expect(pendingStatus(stacks, row("CREATE_IN_PROGRESS"))).toBe("CREATE_IN_PROGRESS");
  expect(failureOf(stacks, row("CREATE_FAILED"))).toBe("The thing 1 is in status CREATE_FAILED: No valid host.");
  expect(["DELETE_COMPLETE", "CREATE_COMPLETE"].map((each) => isGone(stacks, row(each)))).toEqual([true, false]);
});
