// Which of the journal's objects the state holds, or the configuration imports.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import type { EngineContext } from "../engine-cli/context.ts";
import { readState, type StateInstance } from "../engine-cli/state.ts";
import { readText } from "../engine-cli/text-files.ts";
import { readHcl } from "../hcl/read.ts";
import { membersOf } from "../schema/meaning.ts";
import type { JournalFile } from "./files.ts";
import type { Entry } from "./format.ts";

/** The resource type in an address. A module on the way to it may have a name that looks like a type. */
export const typeInAddress = (address: string): string | undefined => /^(?:.*\.)?(openstack_\w+)\./.exec(address)?.[1];

const targetIn = (importBlock: string): string => /\bto\s*=\s*(.*)/.exec(importBlock)?.[1] ?? "";

/** The root module's `import` blocks that have a literal id, each as its type, a space and that id. */
export function importedIds(root: string): Set<string> {
  const names = readdirSync(root).filter((name) => /^[^.].*\.(tf|tofu)$/.test(name));
  return new Set(
    names.flatMap((name) => {
      const text = readText(join(root, name));
      const blocks = /^\s*import\b/m.test(text) ? readHcl(name, text).blocks : [];
      return blocks
        .filter(({ type }) => type === "import")
        .map((block) => `${typeInAddress(targetIn(text.slice(block.start, block.end)))} ${block.arguments.get("id")}`);
    }),
  );
}

export const isImported = ({ type, importId, alike = [] }: Entry, ids: ReadonlySet<string>): boolean =>
  [importId ?? [], alike].flat().some((id) => ids.has(`${type} ${id}`));

export async function managedInstances(context: EngineContext, signal?: AbortSignal): Promise<StateInstance[]> {
  return (await readState(context, signal)).filter(({ kind }) => kind === "resource");
}

/** Closes the entries whose objects the state holds. A look-alike that it holds is the entry's own, or not lost. */
export function closeHeld(file: JournalFile, state: readonly StateInstance[]): void {
  const { scope, host } = file.header.login;
  const held = new Set(
    state.flatMap((instance) => {
      // An id that is a name may be that of another project's object.
      const login = { scope, host, ...membersOf(membersOf(instance.private.stackwright).login) };
      return login.scope === scope && login.host === host ? `${instance.type} ${instance.attributes.id}` : [];
    }),
  );
  const isHeld = ({ type, id, alike = [] }: Entry): boolean => {
    const holds = (text: string): boolean =>
      [text, text.replace(/.*\//, "")].some((each) => held.has(`${type} ${each}`));
    return id === undefined ? alike.length > 0 && alike.every(holds) : held.has(`${type} ${id}`);
  };
  file.close(...[...file.entries.values()].filter(isHeld));
}
