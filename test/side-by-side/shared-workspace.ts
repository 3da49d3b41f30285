// A workspace that either provider can work in. Ours runs in this process, where its configurations can be seen.
import { isDeepStrictEqual } from "node:util";
import { inject } from "vitest";
import { decode } from "../../src/provider/codec.ts";
import { Provider } from "../../src/provider/service.ts";
import type { Values } from "../../src/schema/values.ts";
import { resources } from "../../src/services/index.ts";
import type { Env, Json } from "../support/http.ts";
import type { MakeProvider } from "../support/warm-provider.ts";
import { Workspace } from "../support/workspace.ts";
import type { Planned, Recording, Side } from "./recording.ts";

declare module "vitest" {
  interface ProvidedContext {
    sideBySide: { peerFolder: string; recordings: string };
  }
}

/** Upstream retries some refusals for ten minutes. */
const LIMIT_MS = 300_000;

function noting(configs: Map<string, Values | undefined>): MakeProvider {
  return (options) =>
    new (class extends Provider {
      override planResourceChange(request) {
        const { fields } = resources.get(request.typeName) as Json;
        configs.set(`${request.typeName} ${decode(fields, request.priorState)?.id}`, decode(fields, request.config));
        return super.planResourceChange(request);
      }
    })(inject("realCloud") ? { ...options, backoffMs: undefined } : options);
}

function changedAttributes({ before, after, after_unknown }: Json): Record<string, [Json, Json]> {
  const pairs = Object.keys({ ...before, ...after }).map((name) => [
    name,
    [before?.[name] ?? null, after_unknown?.[name] === true ? "(unknown)" : (after?.[name] ?? null)],
  ]);
  return Object.fromEntries(pairs.filter(([, [one, other]]) => !isDeepStrictEqual(one, other)));
}

export class SharedWorkspace extends Workspace {
  readonly env: Env;
  readonly recording: Recording;
  /** The configuration that ours last planned, by type and id. */
  readonly configs: Map<string, Values | undefined>;

  constructor(env: Env, recording: Recording) {
    const configs = new Map();
    super(env, noting(configs));
    this.env = env;
    this.recording = recording;
    this.configs = configs;
    this.limitMs = LIMIT_MS;
  }

  with(side: Side): this {
    this.peerFolder = side === "peer" ? inject("sideBySide").peerFolder : undefined;
    return this;
  }

  async planned(): Promise<Planned> {
    const { errors, changes } = await this.plan();
    if (errors.length > 0 || Object.keys(changes).length === 0) return { errors, changes: {} };
    const { resource_changes } = JSON.parse((await this.engine("show", "-json", "last.plan")).stdout);
    const details = resource_changes
      .filter(({ address }: Json) => changes[address])
      .map(({ address, change }: Json) => [
        address,
        { action: changes[address], attributes: changedAttributes(change) },
      ]);
    return { errors, changes: Object.fromEntries(details) };
  }
}
