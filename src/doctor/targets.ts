// Which logins a folder's provider blocks describe.

import { dirname } from "node:path";
import { NO_BEARING, type ProviderArguments } from "../cloud/settings/arguments.ts";
import { parseFlag } from "../cloud/settings/layer.ts";
import type { Declaration } from "../engine-cli/configuration-files.ts";
import { groupBy } from "../group-by.ts";
import type { Fields } from "../schema/spec.ts";

export interface Target {
  label: string;
  args: ProviderArguments;
  /** Arguments that bear on the login, and whose values only an engine can tell. */
  unknown: readonly string[];
  /** One of those says who logs in or where, so the block's other arguments are not used either. */
  setAside: boolean;
}

/** Half of a login joined with another from the environment could send a password to the wrong place or user. */
const WHO_AND_WHERE =
  /^(cloud|clouds_file|auth_url|user_|domain_|default_domain|password|token|application_credential_)/;

/** In a `.tf.json` file a literal may also be a flag or a number, and text may be a template. */
function literalOf(kind: string, value: unknown): unknown {
  if (typeof value === "object" && value !== null) {
    const members = Object.entries(value).map(([key, member]) => [key, literalOf("string", member)]);
    return kind === "map" && members.every(([, member]) => member !== undefined)
      ? Object.fromEntries(members)
      : undefined;
  }
  const text = String(value);
  if (value === undefined || /[$%]\{/.test(text)) return undefined;
  return kind === "bool" ? parseFlag(text) : kind === "string" ? text : undefined;
}

/** The blocks are those of one configuration: the first, then its overrides. */
function targetOf(blocks: readonly Declaration[], fields: Fields): Target {
  const values = new Map<string, unknown>();
  for (const { arguments: given } of blocks) {
    for (const [name, value] of given) {
      const kind = Object.hasOwn(fields, name) && !NO_BEARING.test(name) ? fields[name]?.spec.shape.kind : undefined;
      if (value === null) values.delete(name);
      else if (kind) values.set(name, literalOf(kind, value));
    }
  }
  const unknown = [...values.keys()].filter((name) => values.get(name) === undefined);
  const setAside = unknown.some((name) => WHO_AND_WHERE.test(name));
  const { type, name, file } = blocks[0] as Declaration;
  const label = `provider ${[type, name].filter(Boolean).join(".")} in ${file}`;
  return { label, args: setAside ? {} : Object.fromEntries(values), unknown, setAside };
}

export function plainTarget(args: ProviderArguments = {}): Target {
  return { label: "", args, unknown: [], setAside: false };
}

export function findTargets(declarations: readonly Declaration[], fields: Fields): Target[] {
  const inRoot = ({ file }: Declaration): boolean => dirname(file) === ".";
  // In a module, an empty block only stands for one that the caller passes.
  const configures = (block: Declaration): boolean =>
    block.kind === "provider" &&
    (inRoot(block) || [...block.arguments.keys()].some((name) => !/^(alias|version)$/.test(name)));
  const groups = groupBy(declarations.filter(configures), ({ file, type, name }) =>
    JSON.stringify([dirname(file), type, name]),
  );
  const own = declarations.filter(inRoot);
  const hasDefault = own.some(({ kind, name }) => kind === "provider" && name === "");
  const needsDefault = own.some((block) => block.kind !== "provider" && !block.arguments.has("provider"));
  const implied = groups.size === 0 || (needsDefault && !hasDefault) ? [plainTarget()] : [];
  return [...implied, ...[...groups.values()].map((blocks) => targetOf(blocks, fields))];
}
