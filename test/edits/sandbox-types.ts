// The sandbox has a type if a file of scenarios declares it, and none of that file's scenarios needs a real cloud.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

const SCENARIOS = join(import.meta.dirname, "../scenarios");
/** The sandbox has these, but their scenarios also use what it lacks. */
const ALSO = ["blockstorage_backup_v3", "sharedfilesystem_snapshot_v2"];

const declared = readdirSync(SCENARIOS, { recursive: true, encoding: "utf8" })
  .filter((file) => file.endsWith(".ts"))
  .map((file) => readFileSync(join(SCENARIOS, file), "utf8"))
  .filter((text) => !/needs: \[[^\]]*"real"/.test(text))
  .flatMap((text) => text.match(/(?<=resource "openstack_)\w+/g) ?? []);
const inSandbox = new Set([...declared, ...ALSO, "terraform_data"]);

export const needsRealCloud = (type: string): boolean => !inSandbox.has(type);
