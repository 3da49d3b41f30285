import { Account } from "../cloud/account.ts";
import { Connection, type ConnectionOptions, type Log } from "../cloud/connection.ts";
import { CloudError } from "../cloud/errors.ts";
import type { Accounts } from "../journal/search.ts";
import { withDefaultTags } from "../kit/default-tags.ts";
import { type CheckRequest, check, PlannedChanges } from "../lifecycle/check.ts";
import { askedValues } from "../lifecycle/demands.ts";
import type { Diagnostic } from "../lifecycle/diagnostic.ts";
import { present } from "../lifecycle/present.ts";
import type { ResourceDefinition } from "../schema/definition.ts";
import { elementsOf } from "../schema/meaning.ts";
import { holdsUnknown, type Values } from "../schema/values.ts";
import { providerBlock } from "./provider-block.ts";
import { QuotaWarnings } from "./quota-warnings.ts";

/** The provider block's settings, and the cloud account that they log in to. */
export class Configuration {
  readonly env: NodeJS.ProcessEnv;
  readonly #options: ConnectionOptions;
  readonly #stop = new AbortController();
  #account: Account | undefined;
  /** The same account, read-only. */
  #readOnlyAccount: Account | undefined;
  readonly changes = new PlannedChanges();
  readonly quotas = new QuotaWarnings();
  #unknownSettings: string[] = [];
  #defaultTags: readonly string[] | undefined = [];

  constructor(options: ConnectionOptions) {
    this.#options = options;
    this.env = options.env ?? process.env;
  }

  /** While a setting is unknown nothing is opened, since the environment could name another project in its place. */
  async apply({ default_tags: tags, ...given }: Values): Promise<Diagnostic[]> {
    const config: Values = { ...given, enable_logging: null, stackwright_release: null };
    this.#defaultTags = holdsUnknown(tags) ? undefined : elementsOf(tags).filter((tag) => typeof tag === "string");
    this.#unknownSettings = Object.keys(config).filter((name) => holdsUnknown(config[name]));
    if (this.#unknownSettings.length > 0) return [];
    const warnings: Diagnostic[] = [];
    const log: Log = (level, detail) => {
      this.#options.log?.(level, detail);
      if (level === "warn" && !this.#account)
        warnings.push({ severity: "warning", summary: "Check the OpenStack settings", detail });
    };
    const connection = await Connection.open(present(providerBlock.fields, config), { ...this.#options, log });
    this.#account = new Account(connection, this.#stop.signal);
    this.#readOnlyAccount = new Account(connection, this.#stop.signal, { readOnly: true });
    return warnings;
  }

  /** Records a planned change. It also runs the checks that read the cloud. */
  async check(
    definition: ResourceDefinition,
    request: CheckRequest,
    prior: Values | undefined,
    replaces: boolean,
  ): Promise<Diagnostic[]> {
    this.changes.note(definition.type, request.planned, request.isNew);
    const account = this.#readOnlyAccount;
    if (!account) return [];
    const after = askedValues(request.planned, request.config);
    const found = await Promise.all([
      check(definition, account, this.changes, request),
      // A replacement is planned twice, and only the first time shows the old object.
      request.isReplacement
        ? []
        : this.quotas.check(account, { definition, before: prior, after, isReplacement: replaces }),
    ]);
    return found.flat();
  }

  /** The definition with this provider block's default tags. */
  applyTo(definition: ResourceDefinition): ResourceDefinition {
    return withDefaultTags(definition, this.#defaultTags);
  }

  /** Why the cloud cannot be reached yet, if it cannot. */
  get unavailableReason(): string | undefined {
    return this.#unknownSettings.length > 0
      ? `The provider's ${this.#unknownSettings.join(", ")} will not be known until apply.`
      : undefined;
  }

  /** `undefined` until the provider block is known. */
  get accounts(): Accounts | undefined {
    return this.#account && this.#readOnlyAccount && { writing: this.#account, reading: this.#readOnlyAccount };
  }

  get account(): Account {
    if (this.#account) return this.#account;
    const advice = "Add depends_on for what it comes from, or apply that first with -target.";
    throw new CloudError(
      this.unavailableReason ? `${this.unavailableReason} ${advice}` : "The provider is not configured.",
    );
  }

  /** A read-only account for one call, whose requests also end on that call's signal. */
  reader(signal: AbortSignal): Account {
    return new Account(this.account.connection, AbortSignal.any([this.#stop.signal, signal]), { readOnly: true });
  }

  /** Ends every wait. Writes in flight finish, so that their ids are saved. */
  stop(): void {
    this.#stop.abort();
  }
}
