import { relative } from "node:path";
import { isUnit, workingFolders } from "../engine-cli/terragrunt.ts";
import { type Finding, finding } from "./findings.ts";

const INIT = "stackwright exec -- terragrunt init";

/** The folder whose configuration and state count. In a Terragrunt unit, that is its copy with the generated files. */
export function engineFolder(folder: string): { root: string; findings: Finding[] } {
  if (!isUnit(folder)) return { root: folder, findings: [] };
  const [root, other] = workingFolders(folder);
  if (root && !other)
    return {
      root,
      findings: [finding("ok", `It is a Terragrunt unit, as last prepared in ${relative(folder, root)}.`)],
    };
  const remedy = other ? `Delete .terragrunt-cache, which holds several copies, and run: ${INIT}` : `Run: ${INIT}`;
  const text = `It is a Terragrunt unit, whose source and generated files were not checked.\n${remedy}`;
  return { root: folder, findings: [finding("warning", text)] };
}
