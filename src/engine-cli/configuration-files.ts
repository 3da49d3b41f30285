import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import * as v from "valibot";
import { type Block, type Literal, readHcl } from "../hcl/read.ts";
import { readHclJson } from "../hcl/read-json.ts";
import { referencesIn, referencesInJson } from "../hcl/references.ts";
import { dataFolder, isTerraform } from "./context.ts";
import { readText } from "./text-files.ts";

/** An `openstack_*` resource, data source, ephemeral resource or action, or a block that configures the provider. */
export interface Declaration {
  readonly kind: "resource" | "data" | "ephemeral" | "action" | "provider";
  /** For a provider block, the provider's local name. */
  readonly type: string;
  /** For a provider block, its alias or `""`. */
  readonly name: string;
  /** Relative to the root, like every path here. */
  readonly file: string;
  /** Its arguments and nested blocks. Blocks of one type are a list of their arguments, unless one is dynamic. */
  readonly arguments: ReadonlyMap<string, Literal>;
  /** The same at every depth, such as `network.port`, and those in `ignore_changes`. A map's keys are among them. */
  readonly paths: readonly string[];
  /** A provider block's expressions as they are written. JSON has none, since its `arguments` hold that text. */
  readonly expressions?: ReadonlyMap<string, string> | undefined;
}

/** A mention of an `openstack_*` block, or of one of its attributes, in any block. */
export interface Reference extends Pick<Declaration, "kind" | "type" | "name" | "file"> {
  /** The names that follow, such as `network.port`. It is `""` for the whole object. */
  readonly path: string;
  /** The block that holds the expression, such as `output.address` or `terraform_data.upgrade`. */
  readonly holder: string;
}

/** An `import` block that names an `openstack_*` object by its identity. */
interface IdentityImport {
  readonly file: string;
}

export interface VersionConstraint {
  readonly text: string;
  readonly file: string;
}

export interface Configuration {
  readonly files: string[];
  readonly declarations: Declaration[];
  readonly references: Reference[];
  readonly identityImports: IdentityImport[];
  /** Every `source` under which a module requires the provider, as written. */
  readonly sources: string[];
  /** The local names under which the root module itself requires it. */
  readonly rootNames: string[];
  readonly constraints: VersionConstraint[];
  /** Addresses of the module calls that `init` has yet to install. */
  readonly missingModules: string[];
}

type PlainBlock = Pick<Block, "type" | "labels" | "arguments"> &
  Pick<Declaration, "expressions"> & { readonly blocks: PlainBlock[] };
type TopBlock = PlainBlock & { readonly chains: string[] };
type BlockInFile = TopBlock & { readonly file: string };

/** `install` writes it. It is no part of the user's configuration, so it is never read here. */
export const PIN_FILE = "stackwright_override.tf";

const SOURCE = /^(?:[^/]+\/)?terraform-provider-openstack\/openstack$/i;
/** JSON does not tell a block from an argument. These are the blocks that are read, with their numbers of labels. */
const JSON_TOP = {
  resource: 2,
  data: 2,
  ephemeral: 2,
  action: 2,
  provider: 1,
  module: 1,
  check: 1,
  output: 1,
  import: 0,
  locals: 0,
  terraform: 0,
};
const JSON_NESTED = new Map(Object.entries({ required_providers: 0, lifecycle: 0, dynamic: 1 }));
const JSON_INSIDE = new Map([
  ["check", new Map([["data", JSON_TOP.data]])],
  ["action", new Map([["config", 0]])],
]);
const REFERENCE = /^(?:(data|ephemeral|action)\.)?(openstack_[^.]+)\.([^.]+)\.?(.*)$/;
const MANIFEST = v.object({ Modules: v.array(v.object({ Key: v.string(), Dir: v.string() })) });

/** The engine's own arguments, which any block may have. */
export const META_ARGUMENTS = "alias version count for_each provider depends_on lifecycle provisioner connection".split(
  " ",
);

/** As an address spells the type, such as `data.openstack_images_image_v2`. */
export const qualifiedType = ({ kind, type }: Pick<Declaration, "kind" | "type">): string =>
  kind === "resource" ? type : kind === "provider" ? kind : `${kind}.${type}`;

const isTyped = (keyword: string): keyword is Exclude<Declaration["kind"], "provider"> =>
  ["resource", "data", "ephemeral", "action"].includes(keyword);

/** In JSON, an array of objects may stand wherever an object does. */
const objectsIn = (value: unknown): object[] =>
  [value].flat().filter((each) => typeof each === "object" && !!each) as object[];
const entriesIn = (object: object): [string, Literal][] => Object.entries(object).filter(([key]) => key !== "//");

function jsonBlocks(type: string, value: unknown, labelCount: number | undefined, labels: string[] = []): PlainBlock[] {
  if (labelCount === undefined) return [];
  return objectsIn(value).flatMap((object) => {
    const entries = entriesIn(object);
    if (labels.length < labelCount) {
      return entries.flatMap(([label, inner]) => jsonBlocks(type, inner, labelCount, [...labels, label]));
    }
    const nested = JSON_INSIDE.get(type) ?? JSON_NESTED;
    const blocks = entries.flatMap(([name, inner]) => jsonBlocks(name, inner, nested.get(name)));
    return [{ type, labels, arguments: new Map(entries.filter(([name]) => !nested.has(name))), blocks }];
  });
}

const valuesIn = (block: PlainBlock): unknown[] => [Object.fromEntries(block.arguments), block.blocks.map(valuesIn)];

function blocksIn(root: string, file: string): BlockInFile[] {
  const text = readText(resolve(root, file));
  const blocks: TopBlock[] = file.endsWith(".json")
    ? objectsIn(readHclJson(file, text))
        .flatMap((top) =>
          Object.entries(JSON_TOP).flatMap(([type, count]) => jsonBlocks(type, Reflect.get(top, type), count)),
        )
        .map((block) => ({ ...block, chains: referencesInJson(file, valuesIn(block)) }))
    : readHcl(file, text).blocks.map((block) => ({
        ...block,
        chains: referencesIn(file, text.slice(block.start, block.end)),
      }));
  // A `check` block may hold a data source.
  return blocks
    .flatMap((block) => [
      block,
      ...(block.type === "check" ? block.blocks.map((inner) => ({ ...inner, chains: [] })) : []),
    ])
    .map((block) => ({ ...block, file }));
}

/** A module's files in the engine's order, which has overrides last. `x.tofu` hides `x.tf`, except from Terraform. */
function filesIn(root: string, folder: string, engine: string): string[] {
  const extension = isTerraform(engine) ? /\.tf(\.json)?$/ : /\.(tf|tofu)(\.json)?$/;
  const isFile = (name: string): boolean => statSync(join(folder, name), { throwIfNoEntry: false })?.isFile() ?? false;
  const names = new Set(readdirSync(folder).filter((name) => extension.test(name) && name[0] !== "." && isFile(name)));
  const isHidden = (name: string): boolean =>
    /\.tf(\.json)?$/.test(name) && names.has(name.replace(/\.tf(?=(\.json)?$)/, ".tofu"));
  const isOverride = (name: string): number => Number(/(^|_)override\.(tf|tofu)(\.json)?$/.test(name));
  return [...names]
    .filter((name) => !isHidden(name) && name !== PIN_FILE)
    .sort()
    .sort((a, b) => isOverride(a) - isOverride(b))
    .map((name) => relative(root, join(folder, name)));
}

function installedModules(root: string, env: NodeJS.ProcessEnv): Map<string, string> {
  const path = join(dataFolder(root, env), "modules", "modules.json");
  const manifest = existsSync(path) ? readHclJson(path, readText(path)) : undefined;
  return new Map(v.is(MANIFEST, manifest) ? manifest.Modules.map(({ Key, Dir }) => [Key, resolve(root, Dir)]) : []);
}

const textOf = (value: Literal): string | undefined => (typeof value === "string" ? value : undefined);

function argumentsOf(block: PlainBlock): Map<string, Literal> {
  const nested = new Map<string, Literal[]>();
  for (const inner of block.blocks.filter(({ type }) => type !== "dynamic")) {
    if (!nested.has(inner.type)) nested.set(inner.type, []);
    nested.get(inner.type)?.push(Object.fromEntries(inner.arguments));
  }
  const dynamic = block.blocks.filter(({ type }) => type === "dynamic").map(({ labels }) => labels[0] ?? "");
  return new Map<string, Literal>([
    ...nested,
    ...block.arguments,
    ...dynamic.map((name) => [name, undefined] as const),
  ]);
}

const below = (name: string, paths: string[]): string[] => [name, ...paths.map((path) => `${name}.${path}`)];

/** JSON writes a block as it writes a map, so the keys of both count. */
const keysIn = (value: unknown): string[] =>
  objectsIn(value).flatMap((object) => entriesIn(object).flatMap(([key, member]) => below(key, keysIn(member))));

const writtenPaths = (block: PlainBlock): string[] => [
  ...keysIn(Object.fromEntries(block.arguments)),
  ...block.blocks.flatMap((inner) => below([inner.type, ...inner.labels].join("."), writtenPaths(inner))),
];

function pathsOf(block: PlainBlock): string[] {
  // A dynamic block counts as the block that it makes. Its own arguments, such as `for_each`, do not.
  const paths = writtenPaths(block)
    .map((path) => path.replace(/(?<=^|\.)dynamic\.([^.]+)(?:\.content(?=\.|$)|$)/g, "$1"))
    .filter((path) => !path.split(".").includes("dynamic"));
  const ignored = block.blocks
    .flatMap((inner) => (inner.type === "lifecycle" ? inner.arguments.get("ignore_changes") : []))
    .flatMap((name) => textOf(name)?.match(/^\w+/)?.[0] ?? []);
  return [...new Set([...paths, ...ignored.filter((name) => name !== "all")])];
}

/** An action has its arguments in a `config` block. */
function contentOf(block: PlainBlock): Pick<Declaration, "arguments" | "paths"> {
  const body = block.type === "action" ? block.blocks.find(({ type }) => type === "config") : block;
  return body ? { arguments: argumentsOf(body), paths: pathsOf(body) } : { arguments: new Map(), paths: [] };
}

function referencesOf({ type: keyword, labels, chains, file }: BlockInFile): Reference[] {
  const holder = (keyword === "resource" ? labels : [keyword, ...labels]).join(".");
  return [...new Set(chains)].flatMap((chain) => {
    const [, kind = "resource", type, name = "", path = ""] = REFERENCE.exec(chain) ?? [];
    return type && isTyped(kind) ? [{ kind, type, name, path, holder, file }] : [];
  });
}

/** JSON gives `to` as plain text, in which no reference is sought. */
function isIdentityImport({ type, arguments: given, chains }: BlockInFile): boolean {
  const targets = [...chains, textOf(given.get("to")) ?? ""];
  return type === "import" && given.has("identity") && targets.some((each) => /(^|\.)openstack_/.test(each));
}

/** Adds what one module's blocks say. Where an override file repeats something, the last one counts. */
function collect(blocks: BlockInFile[], found: Configuration): void {
  const required = new Map<string, { source?: string; version?: string; file: string }>();
  for (const { type, blocks: inner, file } of blocks) {
    const lists = type === "terraform" ? inner.filter((block) => block.type === "required_providers") : [];
    for (const [name, value] of lists.flatMap((list) => [...list.arguments])) {
      const given = new Map(typeof value === "object" ? entriesIn(value ?? {}) : [["version", value]]);
      required.set(name, { source: textOf(given.get("source")), version: textOf(given.get("version")), file });
    }
  }
  const localNames = new Set(required.has("openstack") ? [] : ["openstack"]);
  for (const [name, { source, version, file }] of required) {
    if (source === undefined && name === "openstack") localNames.add(name);
    if (source === undefined || !SOURCE.test(source)) continue;
    localNames.add(name);
    found.sources.push(source);
    if (dirname(file) === ".") found.rootNames.push(name);
    if (version?.trim()) found.constraints.push({ text: version.trim(), file });
  }

  const pinnedInBlocks = new Map<string, VersionConstraint>();
  for (const block of blocks) {
    const { type: kind, file } = block;
    const [type = "", name = ""] = block.labels;
    if (kind === "provider" && localNames.has(type)) {
      const alias = textOf(block.arguments.get("alias")) ?? "";
      found.declarations.push({ kind, type, name: alias, file, expressions: block.expressions, ...contentOf(block) });
      const text = textOf(block.arguments.get("version"))?.trim();
      if (text) pinnedInBlocks.set(`${type}.${alias}`, { text, file });
    } else if (isTyped(kind) && type.startsWith("openstack_")) {
      found.declarations.push({ kind, type, name, file, ...contentOf(block) });
    }
    if (isIdentityImport(block)) found.identityImports.push({ file });
    for (const reference of referencesOf(block)) found.references.push(reference);
  }
  for (const constraint of pinnedInBlocks.values()) found.constraints.push(constraint);
}

/** Each module call's name and source, which is `undefined` if an expression gives it. */
function moduleCalls(blocks: BlockInFile[]): Map<string, string | undefined> {
  const calls = blocks.filter((block) => block.type === "module" && block.arguments.has("source"));
  return new Map(calls.map((call) => [call.labels[0] ?? "", textOf(call.arguments.get("source"))]));
}

/** The type of a root's backend. A `cloud` block counts as the type "cloud". */
export function backendType(root: string, engine: string): string {
  const types = filesIn(root, resolve(root), engine)
    .flatMap((file) => blocksIn(root, file))
    .filter(({ type }) => type === "terraform")
    .flatMap(writtenPaths)
    .flatMap((path) => (path === "cloud" ? path : (/^backend\.([^.]+)$/.exec(path)?.[1] ?? [])));
  return types.at(-1) ?? "local";
}

/** Reads what a root and its local and installed modules say about OpenStack, as `engine` would see them. */
export function readConfiguration(root: string, engine: string, env: NodeJS.ProcessEnv): Configuration {
  const found: Configuration = {
    files: [],
    declarations: [],
    references: [],
    identityImports: [],
    sources: [],
    rootNames: [],
    constraints: [],
    missingModules: [],
  };
  const installed = installedModules(root, env);
  const visited = new Set<string>();
  const visit = (folder: string, path: string[]): void => {
    if (visited.has(realpathSync(folder))) return;
    visited.add(realpathSync(folder));
    const files = filesIn(root, folder, engine);
    const blocks = files.flatMap((file) => blocksIn(root, file));
    found.files.push(...files);
    collect(blocks, found);
    for (const [name, source] of moduleCalls(blocks)) {
      const child = [...path, name];
      const isLocal = source !== undefined && /^\.\.?\//.test(source) && !source.includes("${");
      const target = isLocal ? resolve(folder, source) : installed.get(child.join("."));
      if (target && existsSync(target)) visit(target, child);
      else found.missingModules.push(child.map((each) => `module.${each}`).join("."));
    }
  };
  visit(resolve(root), []);
  return found;
}
