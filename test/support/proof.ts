// What tests know of the proof by which a lost create finds its object.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";

export const TOKEN = /stackwright-[0-9a-f]{32}/;
export const aToken = expect.stringMatching(new RegExp(`^${TOKEN.source}$`));

const page = readFileSync(join(import.meta.dirname, "../../docs/reliability.md"), "utf8");
const section = /^### Types without proof$(.*?)^#/ms.exec(page)?.[1] ?? "";

/** Whether the reliability page admits that a lost create of this type can end without proof. */
export const mayLackProof = (type: string): boolean => section.includes(`\`${type.replace("openstack_", "")}\``);

/** The ids in the import commands of an error that names look-alikes. */
export const lookAlikesIn = (error: string): string[] =>
  error.includes("Nothing proves") ? [...error.matchAll(/^ {2}tofu import \S+ '?(.*?)'?$/gm)].map(([, id]) => id) : [];
