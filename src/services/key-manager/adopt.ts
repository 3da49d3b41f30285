import { idInUrl } from "../../cloud/rest/collection.ts";
import { type Rule, ruleFor } from "../adopt-relations.ts";
import * as barbican from "./index.ts";

const file = "secrets";

export const keyManagerRules: Rule[] = [
  ruleFor(barbican.order, {
    file,
    owns: ({ secret_ref, container_ref }) =>
      [secret_ref, container_ref].flatMap((ref) => (ref ? idInUrl(String(ref)) : [])),
  }),
  ruleFor(barbican.secret, { file, note: "No secret's payload is written. Add it before you replace a secret." }),
  ruleFor(barbican.container, { file }),
];
