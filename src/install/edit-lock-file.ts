// Changes the provider's entries in a lock file, and no other byte of it.
import { PROVIDER } from "../engine-cli/context.ts";
import { entriesIn, type LockEntry } from "../engine-cli/lock-file.ts";
import { attribute, block, comment, multilineList, writeHcl } from "../hcl/index.ts";

export const NEW_LOCK_FILE = writeHcl([
  comment('This file is maintained automatically by "init".'),
  comment("Manual edits may be lost in future updates."),
]);

export const openstackEntries = (lock: string): LockEntry[] =>
  entriesIn(lock).filter(({ address }) => address.endsWith(`/${PROVIDER}`));

export const hasHash = ({ text }: LockEntry, hashes: string[]): boolean => hashes.some((hash) => text.includes(hash));

const newlineOf = (lock: string): string => (lock.includes("\r\n") ? "\r\n" : "\n");

/** Puts an entry in its sorted place, in the file's own line endings, or takes it out. No other byte changes. */
function withEntry(lock: string, address: string, entry: string | undefined): string {
  const newline = newlineOf(lock);
  const text = entry?.replace(/\r?\n/g, newline);
  const entries = entriesIn(lock);
  const present = entries.find((each) => each.address === address);
  if (present && text) return lock.slice(0, present.start) + text + lock.slice(present.end);
  if (present)
    return lock.slice(0, present.start).replace(/(?<=\n)\r?\n$/, "") + lock.slice(present.end).replace(/^\r?\n/, "");
  if (!text) return lock;
  const next = entries.find((each) => each.address > address);
  if (next) return lock.slice(0, next.start) + text + newline + newline + lock.slice(next.start);
  return lock + newline + text + newline;
}

/** The lock file with each address locked to one version. */
export function withPackage(lock: string, addresses: string[], version: string, hashes: string[]): string {
  return addresses.reduce((text, address) => {
    const constraints = entriesIn(text).find((entry) => entry.address === address)?.constraints;
    const entry = block(
      "provider",
      [address],
      [
        attribute("version", version),
        ...(constraints ? [attribute("constraints", constraints)] : []),
        attribute("hashes", multilineList(hashes)),
      ],
    );
    return withEntry(text, address, writeHcl([entry]).trimEnd());
  }, lock);
}

/**
 * The lock file with the entries that it had for the provider in `original`, and all else as it is now. If nothing else
 * has changed but for an engine's formatting, that is `original` itself. `null` stands for no file.
 */
export function withOriginalEntries(lock: string | null, original: string | null, ours: string[]): string | null {
  if (lock === null) return original;
  const before = new Map(openstackEntries(original ?? "").map(({ address, text }) => [address, text]));
  // An entry that is not ours any more is the user's own later choice.
  const restored = openstackEntries(lock)
    .filter((entry) => hasHash(entry, ours))
    .reduce((text, { address }) => withEntry(text, address, before.get(address)), lock);
  const withoutFormatting = (text: string): string =>
    text.replace(/# (This file is maintained|Manual edits may).*$/gm, "").replace(/\s/g, "");
  return withoutFormatting(restored) === withoutFormatting(original ?? "") ? original : restored;
}
