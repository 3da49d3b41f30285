import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import * as v from "valibot";
import { type Block, type Literal, readHcl } from "../hcl/read.ts";
import { readHclJson } from "../hcl/read-json.ts";
import { dataFolder, isTerraform } from "./context.ts";
import { readText } from "./text-files.ts";

/** An `openstack_*` resource, data source or ephemeral resource, or a block that configures the provider. */
export interface Declaration {
  readonly kind: "resource" | "data" | "ephemeral" | "provider";
  /** For a provider block, the provider's local name. */
  readonly type: string;
  /** For a provider block, its alias or `""`. */
  readonly name: string;
  /** Relative to the root, like every path here. */
  readonly file: string;
  /** Its arguments and nested blocks. Blocks of one type are a list of their arguments, unless one is dynamic. */
  readonly arguments: ReadonlyMap<string, Literal>;
}

export interface VersionConstraint {
  readonly text: string;
  readonly file: string;
}

export interface Configuration {
  readonly files: string[];
  readonly declarations: Declaration[];
  /** Every `source` under which a module requires the provider, as written. */
  readonly sources: string[];
  readonly constraints: VersionConstraint[];
  /** Addresses of the module calls that `init` has yet to install. */
  readonly missingModules: string[];
}

type PlainBlock = Pick<Block, "type" | "labels" | "arguments"> & { readonly blocks: PlainBlock[] };
type BlockInFile = PlainBlock & { readonly file: string };

const SOURCE = /^(?:[^/]+\/)?terraform-provider-openstack\/openstack$/i;
/** JSON does not tell a block from an argument. These are the blocks that are read, with their numbers of labels. */
const JSON_TOP = { resource: 2, data: 2, ephemeral: 2, provider: 1, module: 1, check: 1, terraform: 0 };
const JSON_NESTED = new Map(Object.entries({ required_providers: 0, lifecycle: 0, dynamic: 1 }));
const JSON_IN_CHECK = new Map([["data", JSON_TOP.data]]);
const MANIFEST = v.object({ Modules: v.array(v.object({ Key: v.string(), Dir: v.string() })) });

/** The engine's own arguments, which any block may have. */
export const META_ARGUMENTS = "alias version count for_each provider depends_on lifecycle provisioner connection".split(
  " ",
);

/** As an address spells the type, such as `data.openstack_images_image_v2`. */
export const qualifiedType = ({ kind, type }: Pick<Declaration, "kind" | "type">): string =>
  kind === "resource" ? type : kind === "provider" ? kind : `${kind}.${type}`;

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
    const nested = type === "check" ? JSON_IN_CHECK : JSON_NESTED;
    const blocks = entries.flatMap(([name, inner]) => jsonBlocks(name, inner, nested.get(name)));
    return [{ type, labels, arguments: new Map(entries.filter(([name]) => !nested.has(name))), blocks }];
  });
}

function blocksIn(root: string, file: string): BlockInFile[] {
  const text = readText(resolve(root, file));
  const blocks: PlainBlock[] = file.endsWith(".json")
    ? objectsIn(readHclJson(file, text)).flatMap((top) =>
        Object.entries(JSON_TOP).flatMap(([type, count]) => jsonBlocks(type, Reflect.get(top, type), count)),
      )
    : readHcl(file, text).blocks;
  // A `check` block may hold a data source.
  return blocks
    .flatMap((block) => (block.type === "check" ? block.blocks : block))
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
    .filter((name) => !isHidden(name))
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
    if (version?.trim()) found.constraints.push({ text: version.trim(), file });
  }

  const pinnedInBlocks = new Map<string, VersionConstraint>();
  for (const block of blocks) {
    const { type: kind, file } = block;
    const [type = "", name = ""] = block.labels;
    if (kind === "provider" && localNames.has(type)) {
      const alias = textOf(block.arguments.get("alias")) ?? "";
      found.declarations.push({ kind, type, name: alias, file, arguments: argumentsOf(block) });
      const text = textOf(block.arguments.get("version"))?.trim();
      if (text) pinnedInBlocks.set(`${type}.${alias}`, { text, file });
    } else if ((kind === "resource" || kind === "data" || kind === "ephemeral") && type.startsWith("openstack_")) {
      found.declarations.push({ kind, type, name, file, arguments: argumentsOf(block) });
    }
  }
  for (const constraint of pinnedInBlocks.values()) found.constraints.push(constraint);
}

/** Each module call's name and source, which is `undefined` if an expression gives it. */
function moduleCalls(blocks: BlockInFile[]): Map<string, string | undefined> {
  const calls = blocks.filter((block) => block.type === "module" && block.arguments.has("source"));
  return new Map(calls.map((call) => [call.labels[0] ?? "", textOf(call.arguments.get("source"))]));
}

/** Reads what a root and its local and installed modules say about OpenStack, as `engine` would see them. */
export function readConfiguration(root: string, engine: string, env: NodeJS.ProcessEnv): Configuration {
  const found: Configuration = { files: [], declarations: [], sources: [], constraints: [], missingModules: [] };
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
