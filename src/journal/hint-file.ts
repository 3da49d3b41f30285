// Keeps a run's hints for the next run in the same folder. They hold ids and names, and change nothing but the time.

import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import * as v from "valibot";
import type { Account } from "../cloud/account.ts";
import { isInEveryCloud } from "../cloud/auth/identity.ts";
import { unlessFailed } from "../cloud/errors.ts";
import { parseJson } from "../cloud/json.ts";
import { MOST_HINTS } from "../cloud/sharing/hints.ts";
import { readShape } from "../cloud/sharing/reads.ts";
import { hintsFolder } from "../engine-cli/context.ts";
import { shortHash } from "./arguments.ts";
import { attempt, stateOf } from "./files.ts";
import { loginOf } from "./login.ts";

const fileShape = v.pipe(v.array(readShape), v.maxLength(MOST_HINTS));

export class HintFile {
  readonly #root: string;
  readonly #env: NodeJS.ProcessEnv;
  #opening: Promise<void> | undefined;
  #opened: { path: string; text: string | undefined; account: Account } | undefined;

  constructor(root: string, env: NodeJS.ProcessEnv) {
    this.#root = root;
    this.#env = env;
  }

  /** Starts to read ahead, once. It waits for the login, and leaves it to the caller's own read to report a failure. */
  open(account: Account): Promise<void> {
    this.#opening ??= unlessFailed(loginOf(account)).then((login) => {
      if (!login) return;
      // One file for each state, scope and region. A scope whose id is not random exists in every cloud.
      const host = isInEveryCloud(login.scope) ? login.host : "";
      const name = shortHash(JSON.stringify([stateOf(this.#root, this.#env), host, login.scope, login.region]));
      const path = join(hintsFolder(this.#root, this.#env), `${name}.json`);
      const text = attempt(() => readFileSync(path, "utf8"));
      this.#opened = { path, text, account };
      const { success, output } = v.safeParse(fileShape, parseJson(text ?? ""));
      if (success) account.readAhead(output);
    });
    return this.#opening;
  }

  save(): void {
    if (!this.#opened) return;
    const { path, text, account } = this.#opened;
    const next = JSON.stringify(account.hints);
    if (next === text) return;
    attempt(() => {
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(join(dirname(path), ".gitignore"), "*\n");
      writeFileSync(path, next, { mode: 0o600 });
    });
  }
}
