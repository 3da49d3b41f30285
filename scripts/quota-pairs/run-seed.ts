// One seed: a chain of edits to one resource, each planned, judged and applied under a limit near its usage.
import { createHash } from "node:crypto";
import { writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { preflight } from "../../src/preflight/index.ts";
import { withEngine } from "../rig/engine.ts";
import { type Project, withAdminOf } from "../rig/project.ts";
import { SUBJECTS, type Subject } from "./subjects.ts";

export const PAIRS_PER_SEED = 10;
const MOST_OBJECTS = 4;

type Edit = "add" | "grow" | "swap" | "replace" | "taint" | "create before destroy";

export interface Pair {
  readonly type: string;
  readonly edit: Edit;
  readonly limit: string;
  readonly canSucceed: boolean;
  readonly warned: boolean;
  readonly succeeded: boolean;
  /** The report and the apply's errors. */
  readonly detail: string;
}

/** The size of each object, by its key. */
type Sizes = Map<number, number>;

function dice(seed: number): (sides: number) => number {
  let throws = 0;
  return (sides) => createHash("sha256").update(`quota ${seed} ${throws++}`).digest().readUInt32BE(0) % sides;
}

function configuration(subject: Subject, unique: string, sizes: Sizes, createsFirst = false): string {
  return `${subject.base?.(unique) ?? ""}
    resource "openstack_${subject.type}" "it" {
      for_each = ${JSON.stringify(Object.fromEntries(sizes))}
      ${subject.body(unique)}
      lifecycle { create_before_destroy = ${createsFirst} }
    }\n`;
}

function editsFor({ growsTo = 0, isUnique }: Subject, sizes: Sizes): Edit[] {
  const edits: (Edit | false)[] = [
    sizes.size < MOST_OBJECTS && "add",
    sizes.size < MOST_OBJECTS && "add",
    [...sizes.values()].some((size) => size < growsTo) && "grow",
    "swap",
    "replace",
    "taint",
    !isUnique && "create before destroy",
  ];
  return edits.filter((edit) => edit !== false);
}

export function runSeed(seed: number, provider: string, project: Project, report: (pair: Pair) => void): Promise<void> {
  const { env, client } = project;
  const roll = dice(seed);
  const pick = <T>(items: readonly T[]): T => items[roll(items.length)] as T;
  const subject = SUBJECTS[(seed - 1) % SUBJECTS.length] as Subject;
  const [unique, sizes] = [String(env.OS_PROJECT_NAME), new Map([[0, 1]])];
  let lastKey = 0;

  /** Changes the sizes, and gives the address of the object to replace, should the edit be of that kind. */
  const makeEdit = (edit: Edit): string => {
    const { growsTo = 1 } = subject;
    const key = pick([...sizes].filter(([, size]) => edit !== "grow" || size < growsTo))[0];
    if (edit === "grow") sizes.set(key, (sizes.get(key) ?? 0) + 1);
    if (edit === "swap") for (const old of [...sizes.keys()].slice(0, 1 + roll(2))) sizes.delete(old);
    const added = edit === "add" || edit === "swap" ? 1 + roll(2) : 0;
    for (let count = 0; count < added; count++) sizes.set(++lastKey, 1 + roll(growsTo));
    return `openstack_${subject.type}.it["${key}"]`;
  };

  return withAdminOf(project, ({ client: admin }) =>
    withEngine(provider, configuration(subject, unique, sizes), async (engine) => {
      const folder = dirname(engine.statePath);
      const must = async (...args: string[]): Promise<string> => {
        const { code, stdout, stderr } = await engine.launch(args, env);
        if (code !== 0) throw new Error(`${args[0]} failed: ${stderr}`);
        return stdout;
      };
      await must("apply", "-auto-approve");
      for (let count = 0; count < PAIRS_PER_SEED; count++) {
        const edit = pick(editsFor(subject, sizes));
        const address = makeEdit(edit);
        await writeFile(
          join(folder, "main.tf"),
          configuration(subject, unique, sizes, edit === "create before destroy"),
        );
        if (edit === "taint") await must("taint", address);
        const limit = pick(subject.limits);
        const [used, room] = [await limit.used(client), pick([0, 0, 1, 2]) * limit.step];
        await limit.set(admin, client.projectId, used + room);

        const replaces = edit === "replace" || edit === "create before destroy" ? [`-replace=${address}`] : [];
        const planned = await must("plan", "-no-color", "-out=plan", ...replaces);
        await writeFile(join(folder, "plan.json"), await must("show", "-json", "plan"));
        const noEngine = (): never => {
          throw new Error("JSON needs no engine.");
        };
        const verdict = await preflight(join(folder, "plan.json"), noEngine, { env });
        const { code, stderr } = await engine.launch(["apply", "-no-color", "plan"], env);
        report({
          type: subject.type,
          edit,
          limit: `${limit.name} ${used}+${room}`,
          canSucceed: verdict.ok,
          warned: planned.includes("Not enough quota"),
          succeeded: code === 0,
          detail: `${JSON.stringify(verdict)}\n${stderr}`,
        });
        await limit.set(admin, client.projectId, -1);
        if (code !== 0) await must("apply", "-auto-approve");
      }
      await must("destroy", "-auto-approve");
    }),
  );
}
