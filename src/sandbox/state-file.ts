import {
  closeSync,
  existsSync,
  fsyncSync,
  openSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import * as v from "valibot";
import { isObject, parseJson } from "./core/json.ts";
import type { Seed } from "./core/seed.ts";
import type { Store } from "./core/store.ts";
import { lockFile } from "./file-lock.ts";

const FORMAT = "stackwright-sandbox";
const VERSION = 1;
/** The writes of this long share one save. */
const SAVE_DELAY_MS = 200;

const headerShape = v.object({ format: v.literal(FORMAT), version: v.number() });
const savedShape = v.object({
  version: v.literal(VERSION),
  seed: v.custom<Partial<Seed>>(isObject),
  regions: v.array(v.string()),
  /** Keystone's, then one for each region. */
  stores: v.array(
    v.object({
      tables: v.record(v.string(), v.array(v.looseObject({ id: v.string() }))),
      maps: v.record(v.string(), v.array(v.tuple([v.string(), v.unknown()]))),
    }),
  ),
});
type Saved = v.InferOutput<typeof savedShape>;
type Setup = Pick<Saved, "seed" | "regions">;

/** No message quotes the file, which holds passwords and secrets. */
function readSaved(path: string): Saved {
  const json = parseJson(readFileSync(path, "utf8"));
  if (!v.is(headerShape, json)) throw new Error("it is not a sandbox's state, or is cut short");
  if (json.version > VERSION) {
    throw new Error(`it has format version ${json.version}, and this Stackwright reads only ${VERSION}. Upgrade it`);
  }
  if (!v.is(savedShape, json) || json.stores.length !== json.regions.length + 1) throw new Error("it is damaged");
  return json;
}

function writeAtomically(path: string, text: string): void {
  const draft = `${path}.new`;
  rmSync(draft, { force: true });
  const descriptor = openSync(draft, "wx", 0o600);
  try {
    writeFileSync(descriptor, text);
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
  renameSync(draft, path);
}

/** The file that keeps a sandbox's objects. It is locked until `close`, and not written before `keep` has loaded it. */
export class StateFile {
  readonly #name: string;
  readonly #path: string;
  readonly #unlock: () => void;
  #saved: Saved | undefined;
  #save: (() => void) | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(name: string) {
    this.#name = name;
    // Every spelling of the path must lead to the same lock.
    this.#path = this.#explaining(() =>
      existsSync(name) ? realpathSync(name) : join(realpathSync(dirname(name)), basename(name)),
    );
    this.#unlock = this.#explaining(() => lockFile(this.#path));
  }

  /** Reads the file, if there is one, and returns the seed and regions that it began with. */
  resume(asked: Partial<Setup>): Setup | undefined {
    if (!existsSync(this.#path)) return undefined;
    return this.#explaining(() => {
      this.#saved = readSaved(this.#path);
      const { seed, regions } = this.#saved;
      const differs = (given: object | undefined, saved: object): boolean =>
        given !== undefined && !isDeepStrictEqual(JSON.parse(JSON.stringify(given)), saved);
      if (differs(asked.seed, seed) || differs(asked.regions, regions)) {
        throw new Error("it began with another seed. Leave the seed out, or delete the file to start again");
      }
      return { seed, regions };
    });
  }

  /** Fills the stores from the file, and from then on saves them to it. */
  keep(setup: Setup, stores: Store[]): void {
    const save = (): void => {
      const state = { format: FORMAT, version: VERSION, ...setup, stores: stores.map((store) => store.contents()) };
      this.#explaining(() => writeAtomically(this.#path, `${JSON.stringify(state)}\n`));
    };
    this.#explaining(() => this.#saved?.stores.forEach((contents, index) => void stores[index]?.load(contents)));
    this.#saved = undefined;
    save();
    this.#save = save;
  }

  saveSoon(): void {
    if (!this.#save) return;
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined;
      try {
        this.#save?.();
      } catch (error) {
        // The objects are still in memory, and the next save may succeed.
        process.emitWarning((error as Error).message);
      }
    }, SAVE_DELAY_MS);
  }

  close(): void {
    clearTimeout(this.#timer);
    try {
      this.#save?.();
    } finally {
      this.#save = undefined;
      this.#unlock();
    }
  }

  #explaining<T>(work: () => T): T {
    try {
      return work();
    } catch (cause) {
      throw new Error(`Cannot use the state file ${this.#name}: ${(cause as Error).message}.`, { cause });
    }
  }
}
