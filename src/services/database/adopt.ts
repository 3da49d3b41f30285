import { type Rule, ruleFor } from "../adopt-relations.ts";
import { configuration, database, instance, user } from "./index.ts";

const file = "databases";

export const databaseRules: Rule[] = [
  ruleFor(configuration, { file }),
  ruleFor(instance, {
    file,
    namesItsParts: true,
    bytes: ({ volume }) => Number(volume?.size) * 2 ** 30,
    note: "Trove hides an instance's networks and volume type. Add them before you replace an instance.",
  }),
  ruleFor(database, {
    file,
    name: "database",
    describe: (_row, _relations, { instance_id, name }) => ({ parent: instance_id, label: String(name) }),
  }),
  ruleFor(user, { file, name: "database user", requiredSecrets: () => ["password"] }),
];
