// Shares cases out among batches, plays both sides, and keeps the peer's outcomes for the next run.
import { createHash } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { basename, join } from "node:path";
import { sideBySide } from "../../scripts/rig/side-by-side.ts";
import { withTemporaryFolder } from "../../src/engine-cli/temporary-folder.ts";
import { groupBy } from "../../src/group-by.ts";
import type { Words } from "./configuration.ts";
import { type Case, isForRealCloud } from "./generate.ts";
import type { Played } from "./judge.ts";
import { type Outcome, play } from "./play.ts";
import { isShared } from "./upstream-schema.ts";

export const KEPT = join(import.meta.dirname, "../../.edits");
/** An engine's work for each object grows with the size of its state. */
const OBJECTS_PER_BATCH = 160;
/** Most of them are waiting at any moment. */
const BATCHES_AT_ONCE = 6;
const REAL_BATCHES_AT_ONCE = 4;
/** A project has only one of these. */
const SINGLE = "objectstorage_account_v1";

const hash = (data: string | Buffer): string => createHash("sha256").update(data).digest("hex").slice(0, 24);

/** These crash upstream. Each is played alone, since finding it by halving its batch takes minutes. */
const CRASHES = [
  /^lb_pool_v2:(remove|empty|drop):(loadbalancer|listener)_id$/,
  /^vpnaas_site_connection_v2:\w+:peer_cidrs/,
  /^bgpvpn_port_associate_v2:\w+:routes/,
];

/** One blocked case makes its whole batch wait, so the kinds that often block are kept together. */
const groupOf = (edit: Case): string =>
  CRASHES.some((pattern) => pattern.test(edit.id))
    ? edit.id + edit.origin
    : [isForRealCloud(edit), edit.origin, /replace|drop/.test(edit.kind)].join();

function batchesOf(cases: Case[]): Case[][] {
  const size = (batch: Case[]): number => batch.flatMap((it) => Object.keys({ ...it.before, ...it.after })).length;
  return [...groupBy(cases, groupOf).values()].flatMap((group) => {
    const singles = group.filter(({ type }) => type === SINGLE);
    const length = Math.max(singles.length, Math.ceil(size(group) / OBJECTS_PER_BATCH));
    const ordered = [...singles, ...group.filter(({ type }) => type !== SINGLE)];
    return Array.from({ length }, (_, batch) => ordered.filter((_, index) => index % length === batch));
  });
}

/** Lends the files that edits upload, on disk and on a web server of our own. */
function withFiles<T>(use: (words: Words) => Promise<T>): Promise<T> {
  return withTemporaryFolder(async (files) => {
    for (const name of ["one", "two"]) writeFileSync(join(files, name), name);
    const server = createServer(({ url }, reply) => reply.end(basename(url))).listen(0, "127.0.0.1");
    await once(server, "listening");
    return use({ files, web: `http://127.0.0.1:${server.address().port}` }).finally(() => server.close());
  });
}

interface Options {
  peer?: string;
  provider?: string;
  signal?: AbortSignal;
  progress?(done: number, all: number): void;
}

export async function run(cases: Case[], { peer, provider, signal, progress }: Options = {}): Promise<Played[]> {
  const folder = peer && join(KEPT, hash(readFileSync(peer)));
  if (folder) mkdirSync(folder, { recursive: true });
  // For the peer, an object that upstream made is a fresh one.
  const forPeer = (edit: Case): Case => ({ ...edit, origin: edit.origin === "imported" ? "imported" : "fresh" });
  const fileOf = (edit: Case): string => join(folder, `${hash(JSON.stringify(forPeer(edit)))}.json`);
  const compared = new Set(peer ? cases.filter(({ before, after }) => isShared(before) && isShared(after)) : []);
  const missing = new Map([...compared].map((edit) => [fileOf(edit), forPeer(edit)]).filter(([it]) => !existsSync(it)));

  const ours = new Map<Case, Outcome>();
  const jobs = [
    ...batchesOf([...missing.values()]).map((batch) => ({
      batch,
      provider: peer,
      keep: (edit: Case, outcome: Outcome) => writeFileSync(fileOf(edit), JSON.stringify(outcome)),
    })),
    ...batchesOf(cases).map((batch) => ({ batch, provider, keep: ours.set.bind(ours) })),
  ];
  let done = 0;
  await withFiles(async (words) => {
    const work = async (job: (typeof jobs)[number]): Promise<void> => {
      const outcomes = await play(job.batch, { provider: job.provider, peer, words, signal });
      for (const [index, edit] of job.batch.entries()) job.keep(edit, outcomes[index]);
      progress?.(++done, jobs.length);
    };
    const [real, sandbox] = [true, false].map((it) => jobs.filter(({ batch }) => isForRealCloud(batch[0]) === it));
    const lanes = [sideBySide(REAL_BATCHES_AT_ONCE, real, work), sideBySide(BATCHES_AT_ONCE, sandbox, work)];
    await Promise.allSettled(lanes);
    await Promise.all(lanes);
  });
  return cases.map((edit) => ({
    edit,
    ours: ours.get(edit),
    peer: compared.has(edit) ? JSON.parse(readFileSync(fileOf(edit), "utf8")) : undefined,
  }));
}
