// A fingerprint of the inputs that the cloud hides, kept in a server's metadata.
// It reads "1 <salt> <argument>=<digest> ...", with no entry for an empty argument.
// Whoever reads it can test guesses, so the digest of an argument that may hold a secret is slow, salted and short.
import { createHash, scrypt } from "node:crypto";
import type { Row } from "../cloud/rest/collection.ts";
import { sortedJson } from "../kit/text-fields.ts";
import { isOrdered, membersOf } from "../schema/meaning.ts";
import { holdsUnknown, isBlank, type Value, type Values } from "../schema/values.ts";
import { type DeclaredObject, isSecret } from "./declaration.ts";
import { FINGERPRINT_KEY } from "./marks.ts";

const VERSION = "1";
/** A change is missed once in four billion, and many wrong guesses of a long secret fit as well as the right one. */
const DIGEST_BYTES = 4;
/** Each guess takes 32 MiB. A change of these needs a new version. */
const COST = { N: 2 ** 15, r: 8, p: 1, maxmem: 2 ** 26 };

const quickDigest = (text: string, bytes: number): string =>
  createHash("sha256").update(text).digest().subarray(0, bytes).toString("hex");

const slowDigest = (text: string, salt: string): Promise<string> =>
  new Promise((resolve, reject) =>
    scrypt(text, salt, DIGEST_BYTES, COST, (error, key) => (error ? reject(error) : resolve(key.toString("hex")))),
  );

export class Fingerprints {
  readonly #salt: string;
  readonly #digests = new Map<string, Promise<string>>();

  /** The servers of a stack share a salt, so that equal inputs cost one digest. No other stack or project has it. */
  constructor(projectId: string | undefined, stack: string) {
    this.#salt = quickDigest(JSON.stringify([projectId, stack]), 12);
  }

  async of(declared: DeclaredObject, config: Values): Promise<string> {
    const inputs = Object.entries(declared.kind.replaceable?.inputs(config) ?? {});
    const entries = inputs.map(async ([name, value]) => {
      const digest = await this.#digest(declared, name, value, this.#salt);
      return digest ? [`${name}=${digest}`] : [];
    });
    return [VERSION, this.#salt, ...(await Promise.all(entries)).flat()].join(" ");
  }

  /** For each declared input, whether it differs. It is empty for an object that has no fingerprint. */
  async differences(declared: DeclaredObject, config: Values, row: Row | undefined): Promise<Map<string, boolean>> {
    const [version, salt, ...entries] = String(membersOf(row?.metadata)[FINGERPRINT_KEY]).split(" ");
    if (version !== VERSION || !salt) return new Map();
    const kept = new Map(entries.map((entry) => entry.split("=") as [string, string]));
    const inputs = Object.entries(declared.kind.replaceable?.inputs(config) ?? {}).filter(
      ([, value]) => value !== null,
    );
    const verdicts = inputs.map(async ([name, value]): Promise<[string, boolean]> => {
      return [name, holdsUnknown(value) || kept.get(name) !== (await this.#digest(declared, name, value, salt))];
    });
    return new Map(await Promise.all(verdicts));
  }

  async #digest(declared: DeclaredObject, name: string, value: Value, salt: string): Promise<string | undefined> {
    if (isBlank(value) || value === false) return undefined;
    const spec = declared.definition.fields[name]?.spec;
    const parts = [value].flat().map((part) => sortedJson({ part }));
    const text = JSON.stringify([name, spec && isOrdered(spec) ? parts : parts.sort()]);
    if (!isSecret(declared, name)) return quickDigest(salt + text, DIGEST_BYTES);
    const digest = this.#digests.get(salt + text) ?? slowDigest(text, salt);
    this.#digests.set(salt + text, digest);
    return digest;
  }
}
