// What a recovery finds, and the file that it writes.
import { existsSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { StateInstance } from "../engine-cli/state.ts";
import { readText } from "../engine-cli/text-files.ts";
import { attribute, block, comment, type Item, verbatim, writeHcl } from "../hcl/index.ts";
import type { PlannedCreate } from "../journal/planned-create.ts";

export const RECOVERED_FILE = "recovered.tf";

export interface Import {
  /** As the engine's plan spells it, which is HCL. Never a text from a log. */
  readonly address: string;
  readonly id: string;
}

/** Something that needs a person. */
export interface Doubt {
  readonly subject: string;
  readonly reason: string;
  /** The imports among which the right one may be. */
  readonly options?: readonly Import[];
}

export interface Findings {
  readonly imports: Import[];
  readonly doubts: Doubt[];
  /** What to know about the imports before they are applied. */
  readonly notes: string[];
}

export const importBlock = ({ address, id }: Import): Item =>
  block("import", [], [attribute("to", verbatim(address)), attribute("id", id)]);

export const importText = (one: Import): string => writeHcl([importBlock(one)]);

export const byAddress = (one: string, other: string): number => one.localeCompare(other, "en", { numeric: true });

/** An engine passes over an import to an address that its state has. */
export function occupied({ address, attributes }: StateInstance, id: string): Doubt {
  const reason =
    `The run made ${id} to replace ${attributes.id}, which the state still has. Delete the old object if it is still ` +
    "there, take the address out of the state with `state rm`, and run recover again.";
  return { subject: address, reason };
}

export function notesOn(address: string, planned: PlannedCreate | undefined, isReplaced: boolean): string[] {
  const secret = (name: string): string =>
    `${address}: a generated ${name} that the cloud does not show again is lost. To get a new one, apply with -replace.`;
  return [
    ...(planned?.generated.map(secret) ?? []),
    ...(isReplaced ? [`${address}: the plan replaces it after the import.`] : []),
  ];
}

/** What the file has already stays as it is. */
export function writeImports(root: string, imports: readonly Import[]): void {
  const path = join(root, RECOVERED_FILE);
  const heading = [comment("Written by stackwright recover. Delete this file once it has been applied.")];
  const before = existsSync(path) ? `${readText(path).trimEnd()}\n` : writeHcl(heading);
  writeFileSync(`${path}.tmp`, `${before}\n${writeHcl(imports.map(importBlock))}`);
  renameSync(`${path}.tmp`, path);
}
