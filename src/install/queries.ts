// What a folder has that needs resource identity or lists, which upstream lacks.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import type { Configuration } from "../engine-cli/configuration-files.ts";
import { readText } from "../engine-cli/text-files.ts";

/** A sentence for each file. */
export function identityUsesIn(root: string, { identityImports }: Pick<Configuration, "identityImports">): string[] {
  const queries = readdirSync(root, { withFileTypes: true })
    .filter((entry) => !entry.isDirectory() && /^[^.].*\.tfquery\.(hcl|json)$/.test(entry.name))
    .filter(({ name }) => readText(join(root, name)).includes('"openstack_'));
  return [
    ...new Set(identityImports.map(({ file }) => `An import block in ${file}: upstream cannot import by identity.`)),
    ...queries.map(({ name }) => `${name}: upstream has no list blocks.`),
  ];
}
