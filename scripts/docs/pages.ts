// The reference pages, in the layout that the Terraform and OpenTofu registries read.

import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { hasIdentity } from "../../src/lifecycle/identify.ts";
import { listBlock } from "../../src/lifecycle/list-block.ts";
import { providerBlock } from "../../src/provider/provider-block.ts";
import type { ActionDefinition, ResourceDefinition } from "../../src/schema/definition.ts";
import { isAbsent } from "../../src/schema/identity.ts";
import type { Fields } from "../../src/schema/spec.ts";
import { actions, dataSources, ephemeralResources, resources } from "../../src/services/index.ts";
import { fieldSection, prose } from "./fields.ts";
import { subcategory } from "./subcategory.ts";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const PREFIX = "openstack_";

const RESOURCE = { title: "Resource", folder: "resources", file: "resource.tf", keyword: "resource" };
const DATA_SOURCE = { title: "Data Source", folder: "data-sources", file: "data-source.tf", keyword: "data" };
const EPHEMERAL = {
  title: "Ephemeral Resource",
  folder: "ephemeral-resources",
  file: "ephemeral-resource.tf",
  keyword: "ephemeral",
};
const ACTION = { title: "Action", folder: "actions", file: "action.tf", keyword: "action" };

/** Paths start at the repository's root. */
interface Page {
  readonly type: string;
  readonly path: string;
  readonly example: string;
  render(): string;
}

const fenced = (language: string, text: string): string => `\`\`\`${language}\n${text.trimEnd()}\n\`\`\``;

function document(frontMatter: Record<string, string>, parts: string[]): string {
  const lines = Object.entries(frontMatter).map(([key, value]) => `${key}: ${JSON.stringify(value)}`);
  const notice = "# Written by `npm run docs` from the definition and its example. Edit those instead.";
  return `${["---", notice, ...lines, "---"].join("\n")}\n\n${parts.join("\n\n")}\n`;
}

function exampleSection(path: string, opening: string): string[] {
  if (!existsSync(join(ROOT, path))) throw new Error(`The example is missing. Write ${path}.`);
  const text = readFileSync(join(ROOT, path), "utf8");
  if (!text.includes(opening)) throw new Error(`${path} has no ${opening} block.`);
  return ["## Example Usage", fenced("terraform", text)];
}

function fieldSections(fields: Fields, managed: boolean): string[] {
  // The schema calls the usual `id` optional only because upstream's does.
  const { id } = fields;
  const all: Fields =
    id?.spec.mode === "auto" ? { ...fields, id: { ...id, spec: { ...id.spec, mode: "computed" } } } : fields;
  return [
    ...fieldSection("## Arguments", all, { managed }, ({ mode }) => mode !== "computed"),
    ...fieldSection("## Attributes", all, { managed }, ({ mode }) => mode === "computed"),
  ];
}

function timeoutsSection({ timeouts }: ResourceDefinition): string[] {
  if (!timeouts) return [];
  const limits = Object.entries(timeouts).map(([operation, limit]) => `- \`${operation}\` defaults to \`"${limit}"\`.`);
  return ["## Timeouts", "A `timeouts` block sets how long an operation may wait and retry.", limits.join("\n")];
}

function importSection({ type, identity }: ResourceDefinition): string[] {
  if (isAbsent(identity)) return ["## Import", `This resource cannot be imported. ${identity.none}`];
  const id = JSON.stringify(identity.format);
  return ["## Import", fenced("terraform", `import {\n  to = ${type}.example\n  id = ${id}\n}`)];
}

function querySections(definition: ResourceDefinition): string[] {
  const { type, identity } = definition;
  if (isAbsent(identity) || !hasIdentity(definition)) return [];
  const members = `    id     = ${JSON.stringify(identity.format)}\n    region = "<region>" # optional`;
  const { fields } = listBlock(definition, dataSources.get(type));
  return [
    "From Terraform 1.12 on, its identity imports it too:",
    fenced("terraform", `import {\n  to = ${type}.example\n  identity = {\n${members}\n  }\n}`),
    "## List",
    "From Terraform 1.14 on, [`terraform query`](../guides/query.md) runs this block in a `.tfquery.hcl` file:",
    fenced("terraform", `list "${type}" "all" {\n  provider = openstack\n  config {}\n}`),
    ...fieldSection("### Arguments of `config`", fields, { managed: false }),
  ];
}

function typePage(kind: typeof RESOURCE, { type, doc }: { type: string; doc: string }, body: () => string[]): Page {
  const example = `examples/${kind.folder}/${type}/${kind.file}`;
  const render = (): string =>
    document(
      {
        subcategory: subcategory(type),
        page_title: `${type} ${kind.title} - Stackwright`,
        description: doc.replace(/\n.*/s, ""),
      },
      [`# ${type} (${kind.title})`, prose(doc), ...exampleSection(example, `${kind.keyword} "${type}"`), ...body()],
    );
  return { type, path: `docs/${kind.folder}/${type.slice(PREFIX.length)}.md`, example, render };
}

function resourcePage(definition: ResourceDefinition): Page {
  const { timeouts: _shownApart, ...fields } = definition.fields;
  return typePage(RESOURCE, definition, () => [
    ...fieldSections(fields, true),
    ...timeoutsSection(definition),
    ...importSection(definition),
    ...querySections(definition),
  ]);
}

function readingPage(kind: typeof RESOURCE, definition: { type: string; doc: string; fields: Fields }): Page {
  return typePage(kind, definition, () => fieldSections(definition.fields, false));
}

function actionPage(definition: ActionDefinition): Page {
  const note = "Actions need Terraform 1.14 or later. OpenTofu has none. The arguments go in the `config` block.";
  return readingPage(ACTION, { ...definition, doc: `${definition.doc}\n\n${note}` });
}

export const providerPage: Page = {
  type: "provider",
  path: "docs/index.md",
  example: "examples/provider/provider.tf",
  render: (): string =>
    document({ page_title: "OpenStack Provider - Stackwright", description: providerBlock.doc }, [
      "# OpenStack Provider",
      prose(providerBlock.doc),
      "[Authentication](authentication.md) gives each argument's variable and says which source wins. " +
        "Each [resource](resources), [data source](data-sources), [ephemeral resource](ephemeral-resources) and " +
        "[action](actions) has its own page. On those pages, an argument marked *computed* gets its value from the cloud or the provider when you omit it.",
      ...exampleSection(providerPage.example, 'provider "openstack"'),
      ...fieldSections(providerBlock.fields, false),
    ]),
};

export const pages: readonly Page[] = [
  providerPage,
  ...[...resources.values()].map(resourcePage),
  ...[...dataSources.values()].map((definition) => readingPage(DATA_SOURCE, definition)),
  ...[...ephemeralResources.values()].map((definition) => readingPage(EPHEMERAL, definition)),
  ...[...actions.values()].map(actionPage),
];

/** Pages on disk whose types are gone. */
export function stalePages(): Pick<Page, "type" | "path">[] {
  const current = new Set(pages.map(({ path }) => path));
  return [RESOURCE, DATA_SOURCE, EPHEMERAL, ACTION]
    .map(({ folder }) => `docs/${folder}`)
    .filter((folder) => existsSync(join(ROOT, folder)))
    .flatMap((folder) =>
      readdirSync(join(ROOT, folder))
        .filter((file) => file.endsWith(".md"))
        .map((file) => ({ type: PREFIX + file.slice(0, -".md".length), path: `${folder}/${file}` })),
    )
    .filter(({ path }) => !current.has(path));
}
