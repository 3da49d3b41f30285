// The journal on disk: one file of JSON lines for each provider process that has created something.
import { randomBytes } from "node:crypto";
import {
  appendFileSync,
  constants,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmdirSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import * as v from "valibot";
import { parseJson } from "../cloud/json.ts";
import { dataFolder } from "../engine-cli/context.ts";
import { membersOf } from "../schema/meaning.ts";
import { shortHash } from "./arguments.ts";
import {
  type Entry,
  entryShape,
  type Header,
  headerShape,
  isOpen,
  type Login,
  type ProcessId,
  VERSION,
} from "./format.ts";
import { isRunning, processId } from "./processes.ts";

const MOST_MIB = 64;
/** A provider notices within a second that its engine has died. */
const OUTLIVES_MS = 5000;
/** The backends' settings that say where the state is. The others may be secret, or change from run to run. */
const LOCATION = "address bucket container container_name key path prefix schema_name secret_suffix".split(" ");

export const journalFolder = (root: string, env: NodeJS.ProcessEnv): string =>
  join(dataFolder(root, env), "stackwright-journal");

/** These files are an aid, so a folder that cannot be read or written fails nothing. */
export function attempt<T>(access: () => T): T | undefined {
  try {
    return access();
  } catch {
    return undefined;
  }
}

/** Which of the folder's states the engine works on. */
export function stateOf(root: string, env: NodeJS.ProcessEnv): Pick<Header, "workspace" | "backend"> {
  const read = (name: string): string => attempt(() => readFileSync(join(dataFolder(root, env), name), "utf8")) ?? "";
  const { type, config } = membersOf(membersOf(parseJson(read("terraform.tfstate"))).backend);
  const location = [type, env.TF_HTTP_ADDRESS, ...LOCATION.map((name) => membersOf(config)[name])];
  const withoutLogin = location.map((each) => String(each ?? "").replace(/\/\/[^/]*@|\?.*/g, ""));
  return {
    workspace: env.TF_WORKSPACE || read("environment").trim() || "default",
    backend: shortHash(withoutLogin.join("\n")),
  };
}

export class JournalFile {
  readonly path: string;
  readonly header: Header;
  readonly entries = new Map<number, Entry>();
  /** The engine shut the provider down in order. It saves the state only after that. */
  ended = false;

  constructor(path: string, header: Header) {
    this.path = path;
    this.header = header;
  }

  /** Starts this process's file. */
  static start(root: string, env: NodeJS.ProcessEnv, login: Login, engine: ProcessId): JournalFile {
    const folder = journalFolder(root, env);
    const header: Header = { version: VERSION, ...stateOf(root, env), login, engine, provider: processId(process.pid) };
    const path = join(folder, `${Date.now()}-${randomBytes(4).toString("hex")}.jsonl`);
    const write = (): true => {
      mkdirSync(folder, { recursive: true });
      writeFileSync(path, JSON.stringify(header), { mode: 0o600, flag: "wx" });
      writeFileSync(join(folder, ".gitignore"), "*\n");
      return true;
    };
    // Another process may remove the folder just as it is made.
    attempt(write) ?? attempt(write);
    return new JournalFile(path, header);
  }

  add(entry: Entry): Entry {
    this.entries.set(entry.n, entry);
    this.#append(entry);
    return entry;
  }

  update(entry: Entry, changes: Partial<Entry>): void {
    Object.assign(entry, changes);
    this.#append({ n: entry.n, ...changes });
  }

  /** Closes entries of an earlier run, and removes the file once none is open. */
  close(...entries: Entry[]): void {
    const closing = entries.filter(({ closed }) => !closed);
    for (const entry of closing) entry.closed = true;
    if (!this.removeIfDone()) this.#append(...closing.map(({ n }) => ({ n, closed: true })));
  }

  end(): void {
    if (!this.removeIfDone()) this.#append({ ended: true });
  }

  removeIfDone(): boolean {
    for (const entry of this.entries.values()) if (isOpen(entry)) return false;
    const folder = join(this.path, "..");
    attempt(() => {
      rmSync(this.path, { force: true });
      if (readdirSync(folder).some((name) => name !== ".gitignore")) return;
      rmSync(join(folder, ".gitignore"), { force: true });
      rmdirSync(folder);
    });
    return true;
  }

  /** A line break comes first, so that a torn line spoils no later one. A removed file is not made again. */
  #append(...records: object[]): void {
    const text = records.map((record) => `\n${JSON.stringify(record)}`).join("");
    const flag = (constants.O_WRONLY | constants.O_APPEND) as unknown as string;
    if (text) attempt(() => appendFileSync(this.path, text, { flag }));
  }
}

/** `undefined` for a file whose first line is not complete, which has no entry. */
function parse(path: string): JournalFile | undefined {
  if (statSync(path).size > MOST_MIB * 2 ** 20) throw new Error(`it is larger than ${MOST_MIB} MiB`);
  const [header, ...records] = readFileSync(path, "utf8").split("\n").map(parseJson);
  if (header === undefined && records.length === 0) return undefined;
  if (!v.is(headerShape, header)) throw new Error(`it is not a journal of version ${VERSION}`);
  const file = new JournalFile(path, header);
  const merged = new Map<unknown, object>();
  for (const record of records.map(membersOf)) {
    if (record.ended) file.ended = true;
    else if ("n" in record) merged.set(record.n, { ...merged.get(record.n), ...record });
  }
  for (const entry of merged.values()) if (v.is(entryShape, entry)) file.entries.set(entry.n, entry);
  return file;
}

export interface Earlier {
  /** Oldest first. */
  readonly files: JournalFile[];
  /** Whether a run on this state is still going. Its files are left out. */
  readonly isLive: boolean;
  /** A sentence for each file that cannot be read. */
  readonly problems: string[];
}

/** The journals of the runs on this state that are over. */
export async function readEarlier(root: string, env: NodeJS.ProcessEnv): Promise<Earlier> {
  const folder = journalFolder(root, env);
  const earlier = { files: [] as JournalFile[], isLive: false, problems: [] as string[] };
  if (!existsSync(folder)) return earlier;
  const { workspace, backend } = stateOf(root, env);
  const names = (attempt(() => readdirSync(folder)) ?? []).filter((name) => name.endsWith(".jsonl")).sort();
  for (const path of names.map((name) => join(folder, name))) {
    try {
      let file = parse(path);
      if (file?.header.workspace !== workspace || file.header.backend !== backend) continue;
      const { engine, provider } = file.header;
      if (isRunning(engine)) {
        earlier.isLive = true;
        continue;
      }
      if (isRunning(provider)) {
        for (const end = Date.now() + OUTLIVES_MS; isRunning(provider) && Date.now() < end; ) await sleep(50);
        file = parse(path);
      }
      if (file && !file.removeIfDone()) earlier.files.push(file);
    } catch (error) {
      if (existsSync(path)) earlier.problems.push(`The journal ${path} cannot be read: ${(error as Error).message}.`);
    }
  }
  return earlier;
}
