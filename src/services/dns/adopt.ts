import { quotaRule, type Rule, ruleFor } from "../adopt-relations.ts";
import * as designate from "./index.ts";

const file = "dns";

export const dnsAdminRules: Rule[] = [
  quotaRule(designate.quota),
  ruleFor(designate.transferAccept, {
    file,
    scope: "admin",
    describe: () => ({ skip: "it only records a transfer that is over" }),
  }),
];

export const dnsRules: Rule[] = [
  ruleFor(designate.zone, { file, cloudDefaults: { type: ["PRIMARY"] } }),
  ruleFor(designate.recordSet, { file, describe: (row) => ({ row: { ...row, name: `${row.name} ${row.type}` } }) }),
  ruleFor(designate.zoneShare, { file }),
  ruleFor(designate.transferRequest, {
    file,
    omit: ["key"],
    describe: (row) => ({
      parent: row.zone_id,
      skip: row.status !== "ACTIVE" && "it only records a transfer that is over",
    }),
  }),
];
