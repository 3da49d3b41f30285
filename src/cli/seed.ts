import { existsSync, writeFileSync } from "node:fs";
import { formatSeed } from "../seed/file.ts";
import { readCloud } from "../seed/read-cloud.ts";
import { oneLine } from "./terminal.ts";

export interface SeedOptions {
  out?: string;
  cloud?: string;
  region?: string;
}

/** Runs `stackwright seed`. */
export async function seedCommand({ out, cloud, region }: SeedOptions): Promise<void> {
  if (out && existsSync(out)) throw new Error(`${out} exists already. Delete it, or name another file.`);
  const { contents, notes } = await readCloud({ cloud, region });
  const { text, omitted } = await formatSeed(contents);
  for (const note of [...notes, ...omitted]) console.error(oneLine(note));
  if (!out) return void process.stdout.write(text);
  writeFileSync(out, text, { flag: "wx" });
  console.error(`Wrote ${out}. Next: stackwright sandbox --seed ${out} -- tofu test`);
}
