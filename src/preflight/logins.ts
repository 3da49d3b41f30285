// The logins that a plan's provider blocks describe.
import { Account } from "../cloud/account.ts";
import { Connection, type ConnectionOptions } from "../cloud/connection.ts";
import { NO_BEARING, type ProviderArguments } from "../cloud/settings/arguments.ts";
import { conform } from "../lifecycle/conform.ts";
import type { PlannedChange } from "../lifecycle/demands.ts";
import { hasErrors } from "../lifecycle/diagnostic.ts";
import { present } from "../lifecycle/present.ts";
import { refresh } from "../lifecycle/read.ts";
import { providerBlock } from "../provider/provider-block.ts";
import { elementsOf, membersOf } from "../schema/meaning.ts";
import type { Plan } from "./plan-file.ts";
import { ProviderBlocks } from "./provider-blocks.ts";

/** A plan holds constants and the root's variables. Of any other expression it holds only what that refers to. */
function variableIn(expression: unknown): string | undefined {
  return /^var\.([\w-]+)$/.exec(elementsOf(membersOf(expression).references).join(" "))?.[1];
}

interface Login {
  readonly args: ProviderArguments;
  /** The arguments whose values the plan does not hold. */
  readonly unknown: string[];
  /** Those that are taken to be their variable, since no file shows their expression. */
  readonly assumed: string[];
}

/** The login of the provider block with this key. */
function loginOf(
  { configuration, variables }: Plan,
  key: string,
  files: ProviderBlocks,
  env: NodeJS.ProcessEnv,
): Login {
  const { expressions = {}, module_address } = configuration.provider_config[key] ?? {};
  const assumed: string[] = [];
  const evaluate = (argument: string, expression: unknown): unknown => {
    const name = variableIn(expression);
    if (!name || module_address) return membersOf(expression).constant_value;
    const isAlone = files.isVariableAlone(key, argument);
    if (isAlone === false) return undefined;
    if (!isAlone) assumed.push(argument);
    // An ephemeral variable is not saved.
    return variables[name] ? variables[name].value : env[`TF_VAR_${name}`];
  };
  const given = Object.entries(expressions)
    .filter(([name]) => Object.hasOwn(providerBlock.fields, name) && !NO_BEARING.test(name))
    .map(([name, each]) => [name, evaluate(name, each)] as const);
  // A variable of another type than its argument is only a part of the expression.
  const fits = ([name, value]: (typeof given)[number]): boolean =>
    value !== undefined && (value === null || (typeof value === "object") === (name === "endpoint_overrides"));
  const known = conform(providerBlock.fields, Object.fromEntries(given.filter(fits)));
  return {
    args: present(providerBlock.fields, known),
    unknown: given.filter((each) => !fits(each)).map(([name]) => name),
    assumed,
  };
}

export interface LoginOptions extends ConnectionOptions {
  /** Logs in by the environment alone where the plan does not hold a provider block's values. */
  readonly envLogin?: boolean | undefined;
}

/** One read-only account for each provider block. */
export class Logins {
  /** What had to be assumed about the logins so far. */
  readonly doubts: string[] = [];
  readonly #plan: Plan;
  readonly #files = new ProviderBlocks(process.cwd());
  readonly #options: LoginOptions;
  readonly #accounts = new Map<string, Promise<Account>>();
  readonly #connections: Connection[] = [];

  constructor(plan: Plan, options: LoginOptions) {
    this.#plan = plan;
    this.#options = options;
  }

  of(key: string): Promise<Account> {
    const account = this.#accounts.get(key) ?? this.#logIn(key);
    this.#accounts.set(key, account);
    return account;
  }

  /** A plan does not tell which provider block a removed resource had. Of several, it is the first that sees the object. */
  async thatSees({ definition, before = {} }: PlannedChange): Promise<Account | undefined> {
    const keys = Object.entries(this.#plan.configuration.provider_config).flatMap(([key, { full_name }]) =>
      full_name?.endsWith("/openstack") || /(^|:)openstack(\.|$)/.test(key) ? key : [],
    );
    if (keys.length < 2) return this.of(keys[0] ?? "openstack");
    for (const key of keys) {
      const account = await this.of(key);
      const { state, diagnostics } = await refresh(definition, account, { state: before, privateState: {} });
      if (state && !hasErrors(diagnostics)) return account;
    }
    return undefined;
  }

  async close(): Promise<void> {
    await Promise.allSettled(this.#accounts.values());
    await Promise.all(this.#connections.map((connection) => connection.close()));
  }

  async #logIn(key: string): Promise<Account> {
    const { args, unknown, assumed } = loginOf(this.#plan, key, this.#files, this.#options.env ?? process.env);
    if (unknown.length > 0 && !this.#options.envLogin) {
      throw new Error(
        `The plan does not hold the ${unknown.join(", ")} of the provider ${key}. ` +
          "Give that login in OS_* variables or OS_CLOUD, and add --env-login.",
      );
    }
    if (unknown.length === 0 && assumed.length > 0) {
      this.doubts.push(
        `The provider ${key} is taken to use its variables unchanged for ${assumed.join(", ")}. ` +
          "Run this in the root module to have that checked.",
      );
    }
    // Half of a login joined with another from the environment could send a password to the wrong place.
    const connection = await Connection.open(unknown.length > 0 ? {} : args, this.#options);
    this.#connections.push(connection);
    await connection.identity();
    return new Account(connection, undefined, { readOnly: true });
  }
}
