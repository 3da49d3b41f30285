import { Link } from "../../schema/export-rule.ts";
import { isZero } from "../../schema/values.ts";
import { type Rule, ruleFor } from "../adopt-relations.ts";
import * as swift from "./index.ts";

const file = "object_storage";

export const objectStoreRules: Rule[] = [
  ruleFor(swift.account, {
    file,
    name: "Swift account",
    isEmpty: ({ metadata, quota_bytes }) => isZero(metadata) && isZero(quota_bytes),
  }),
  ruleFor(swift.container, {
    file,
    name: "container",
    omit: ["container_sync_key"],
    describe: ({ id }) => ({ row: { id, name: id }, skip: id === "volumebackups" && "Cinder owns it" }),
  }),
  ruleFor(swift.object, {
    file,
    name: "object",
    scope: "on request",
    omit: ["etag"],
    note: "An object's content is not written. Add source or content before you change an object.",
    describe: (_row, _relations, { container_name, name }) => ({ parent: container_name, label: String(name) }),
    overrideArguments: (_row, { container_name }) => ({
      container_name: new Link("container", String(container_name), "name"),
    }),
  }),
];
