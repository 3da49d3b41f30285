import { randomUUID } from "node:crypto";
import { mkdir, rename, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";

/** Replaces a file in one step, so that tests running beside a build never see half of it. */
export async function writeAtomically(
  path: string,
  contents: string | Uint8Array,
  mode = 0o644,
  drafts = dirname(path),
): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  // Engines take any file named terraform-provider-* for the provider, so the temporary file has an unrelated name.
  const draft = join(drafts, `.${randomUUID()}`);
  await writeFile(draft, contents, { mode });
  await rename(draft, path);
}
