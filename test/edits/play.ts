// Plays a batch of cases of one origin with one provider, and writes down what happens. `judge.ts` judges it.
// 1. Create what each case starts from. 2. Import the subjects, if that is the origin. 3. Apply the edits.
// 4. Read the cloud. 5. Plan again. A case that goes wrong leaves the batch, and the others carry on.
import { randomBytes, randomInt } from "node:crypto";
import { sideBySide } from "../../scripts/rig/side-by-side.ts";
import { withTemporaryFolder } from "../../src/engine-cli/temporary-folder.ts";
import type { Json } from "../support/http.ts";
import { objectType } from "../support/objects/index.ts";
import { clean } from "./clean.ts";
import { type Cloud, withCloud } from "./clouds.ts";
import {
  type Configuration,
  definitionOf,
  engineAddress,
  fieldsOf,
  fillWords,
  HELPER,
  isSubject,
  toHcl,
  typeOf,
  type Words,
} from "./configuration.ts";
import { BatchError, Engine, prefixOf, type Result, type Stored } from "./engine.ts";
import { type Case, isForRealCloud } from "./generate.ts";
import { readCloud } from "./read-cloud.ts";

export type Step = "create" | "import" | "edit" | "replan";

export interface Outcome {
  /** The steps that were tried. Only the last can have errors. */
  steps: Partial<Record<Step, Result & { wrote: boolean }>>;
  words: Words;
  /** The state before and after the edit. */
  before: Configuration;
  after: Configuration;
  /** What plain HTTP shows after the edit, by address. Null where the object is missing. */
  cloud: Record<string, Json>;
  /** The addresses whose objects left the state but not the cloud. */
  leftBehind: string[];
}

export interface Players {
  /** An executable, or undefined for our provider in this process. */
  provider: string | undefined;
  /** What makes the objects whose origin is upstream. */
  peer: string | undefined;
  words: Words;
  /** Ends the run once the commands under way have ended, so that a real cloud is still cleaned. */
  signal: AbortSignal | undefined;
}

const NO_OBJECT = [HELPER, "objectstorage_tempurl_v1"];
let serial = randomInt(300);

function importId(type: string, attributes: Json): string {
  const { id } = attributes;
  if (type === "networking_port_manage_v2") return attributes.port_ids.join();
  const isBelowParent = /^<[^>]+>\/</.test(definitionOf(type).identity.format ?? "") && !id.includes("/");
  const parent = Object.entries(fieldsOf(type)).find(([, { spec }]) => spec.ref && spec.mode === "required")?.[0];
  return isBelowParent && parent ? `${attributes[parent]}/${id}` : id;
}

class Batch {
  readonly outcomes: Outcome[];
  readonly #cases: Case[];
  readonly #cloud: Cloud;
  readonly #engine: Engine;
  readonly #signal: AbortSignal | undefined;
  readonly #playing: Set<number>;
  /** Every object that a state has held. */
  readonly #made = new Map<string, Stored>();

  constructor(cases: Case[], cloud: Cloud, folder: string, { words, signal }: Players) {
    this.#signal = signal;
    this.#cases = cases;
    this.#cloud = cloud;
    this.#engine = new Engine(folder, cloud);
    this.#playing = new Set(cases.keys());
    this.outcomes = cases.map(() => {
      const own = { case: `swtest-${randomBytes(4).toString("hex")}`, number: String(100 + (serial++ % 300)) };
      return {
        steps: {},
        words: { ...words, ...cloud.words, ...own },
        before: {},
        after: {},
        cloud: {},
        leftBehind: [],
      };
    });
  }

  #configure(moment: "before" | "after", more = (_: number): string => ""): void {
    for (const index of this.#playing) {
      const configuration = fillWords(this.#cases[index][moment], this.outcomes[index].words);
      this.#engine.configure(index, toHcl(configuration, prefixOf(index)) + more(index));
    }
  }

  #noteState(moment: "before" | "after"): void {
    for (const index of this.#playing) this.outcomes[index][moment] = {};
    for (const object of this.#engine.objects()) {
      const { index, address, attributes } = object;
      this.outcomes[index][moment][address] = attributes;
      this.#made.set(`${index} ${typeOf(address)} ${attributes.id}`, object);
    }
  }

  /** The case whose name or id is in the message, or all whose type it says cannot be imported. */
  #whose(message: string): number[] {
    return [...this.#playing].filter((index) => {
      const { words, before } = this.outcomes[index];
      const ids = Object.values(before).flatMap(({ id }) => id.match(/^[0-9a-f-]{32,}/) ?? []);
      const marks = [words.case, ...ids, `openstack_${this.#cases[index].type} doesn't support import`];
      return marks.some((mark) => message.includes(mark));
    });
  }

  /** One error in a plan stops every case, so the command is repeated without those that were refused. */
  async #step(step: Step, provider: string | undefined): Promise<void> {
    const command = step === "replan" ? "plan" : "apply";
    while (this.#playing.size > 0) {
      const { wrote, results } = await this.#engine
        .run(command, provider, (it) => this.#whose(it))
        .finally(() => {
          if (step !== "replan") this.#noteState(step === "edit" ? "after" : "before");
        });
      this.#signal?.throwIfAborted();
      const failed = [...this.#playing].filter((index) => results.get(index)?.errors.length);
      for (const index of this.#playing) {
        this.outcomes[index].steps[step] = { errors: [], planned: {}, deleted: [], ...results.get(index), wrote };
      }
      for (const index of failed) {
        this.#playing.delete(index);
        this.#engine.configure(index, "");
      }
      this.#engine.forget((index) => failed.includes(index));
      if (wrote || failed.length === 0) return;
    }
  }

  #importBlocks(index: number): string {
    const subjects = Object.entries(this.outcomes[index].before).filter(([address]) => isSubject(address));
    const block = ([address, attributes]): string => {
      const id = JSON.stringify(importId(typeOf(address), attributes));
      return `import {\n  to = ${engineAddress(address, prefixOf(index))}\n  id = ${id}\n}\n`;
    };
    return subjects.map(block).join("");
  }

  async #look(outcome: Outcome): Promise<void> {
    const read = (address: string, attributes: Json) => readCloud(this.#cloud.http, typeOf(address), attributes);
    const objects = Object.entries(outcome.after).filter(([address]) => !NO_OBJECT.includes(typeOf(address)));
    for (const [address, attributes] of objects) outcome.cloud[address] = (await read(address, attributes)) ?? null;
    for (const address of outcome.steps.edit.deleted.filter((each) => !NO_OBJECT.includes(typeOf(each)))) {
      // This type undoes only what it changed, which after an import is nothing.
      if (typeOf(address) === "networking_port_manage_v2" && outcome.steps.import) continue;
      const old = outcome.before[address];
      const type = typeOf(address);
      const isBack = objects.some(
        ([other, now]) => typeOf(other) === type && importId(type, now) === importId(type, old),
      );
      const { service, fetch } = objectType(`openstack_${type}`);
      // The parent of a deleted object may be gone too, and services answer that in many ways.
      if (!isBack && (await fetch(this.#cloud.http(service), old).catch(() => undefined))) {
        outcome.leftBehind.push(address);
      }
    }
  }

  async play({ provider, peer }: Players): Promise<void> {
    const { origin } = this.#cases[0];
    this.#configure("before");
    await this.#step("create", origin === "upstream" ? peer : provider);
    if (origin === "imported") {
      this.#configure("before", (index) => this.#importBlocks(index));
      this.#engine.forget((_, address) => isSubject(address));
      await this.#step("import", provider);
    }
    this.#configure("after");
    await this.#step("edit", provider);
    await sideBySide(4, [...this.#playing], (index) => this.#look(this.outcomes[index]));
    await this.#step("replan", provider);
  }

  clean(): Promise<void> {
    const types = this.#cases.flatMap(({ before, after }) => Object.keys({ ...before, ...after }).map(typeOf));
    const names = this.outcomes.map(({ words }) => words.case);
    return clean(this.#cloud, [...this.#made.values()], [...new Set(types)], names);
  }
}

/** A provider's crash takes the whole batch with it, so the batch is halved until the case that causes it is alone. */
export async function play(cases: Case[], players: Players): Promise<Outcome[]> {
  const outcomes = await withCloud(isForRealCloud(cases[0]), (cloud) =>
    withTemporaryFolder(async (folder) => {
      const batch = new Batch(cases, cloud, folder, players);
      try {
        await batch.play(players);
      } catch (error) {
        players.signal?.throwIfAborted();
        if (!(error instanceof BatchError)) throw error;
        console.warn(`A batch of ${cases.length} broke down: ${error.message.trim().slice(0, 600)}`);
        if (cases.length > 1) return undefined;
        const { steps } = batch.outcomes[0];
        const order = ["create", ...(cases[0].origin === "imported" ? ["import"] : []), "edit", "replan"];
        steps[order.find((step) => !steps[step])] = { errors: [error.message], planned: {}, deleted: [], wrote: true };
      } finally {
        if (cloud.isReal) await batch.clean();
      }
      return batch.outcomes;
    }),
  );
  if (outcomes) return outcomes;
  const half = Math.ceil(cases.length / 2);
  return (await Promise.all([play(cases.slice(0, half), players), play(cases.slice(half), players)])).flat();
}
