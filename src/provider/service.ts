import type { ConnectionOptions } from "../cloud/connection.ts";
import { CloudError } from "../cloud/errors.ts";
import { HintFile } from "../journal/hint-file.ts";
import { Journal } from "../journal/journal.ts";
import { conform } from "../lifecycle/conform.ts";
import { hasErrors } from "../lifecycle/diagnostic.ts";
import { plan } from "../lifecycle/plan.ts";
import { openEphemeral, readData, refresh } from "../lifecycle/read.ts";
import type { Outcome } from "../lifecycle/run.ts";
import { create, destroy, update } from "../lifecycle/write.ts";
import type { ResourceDefinition } from "../schema/definition.ts";
import { actions, dataSources, ephemeralResources, resources } from "../services/index.ts";
import { checkAction, invokeAction } from "./actions.ts";
import { decode, encode } from "./codec.ts";
import { Configuration } from "./configuration.ts";
import { catchAsDiagnostic, toAttributePath, toWireDiagnostics } from "./diagnostics.ts";
import * as identity from "./identity.ts";
import { checkList, generateResourceConfig, listResource } from "./lists.ts";
import { decodePrivate, encodePrivate } from "./private-state.ts";
import { providerBlock } from "./provider-block.ts";
import { checkRelease } from "./release.ts";
import { encodeProviderSchema, listBlocks, SERVER_CAPABILITIES } from "./schema.ts";
import { migrationAdvice, moveState, upgradedAttributes } from "./stored-state.ts";
import { validateBlock } from "./validation.ts";
import type * as wire from "./wire/generated/tfplugin6.ts";
import type { ProviderService } from "./wire/protocol.ts";

const NO_BYTES = new Uint8Array();

/** Upstream's schema has defaults, and blocks that the cloud fills in. The engines allow those only under this flag. */
const LEGACY = { legacyTypeSystem: true };

function definitionOf<T>(definitions: ReadonlyMap<string, T>, type: string): T {
  const definition = definitions.get(type);
  if (!definition) throw new CloudError(migrationAdvice(type) ?? `Stackwright has no type ${type}.`);
  return definition;
}

function toResponse(
  { fields }: ResourceDefinition,
  { state, privateState, diagnostics }: Outcome,
  earlier: Uint8Array,
): wire.ReadResource_Response {
  return {
    newState: encode(fields, state),
    private: encodePrivate(earlier, privateState),
    diagnostics: toWireDiagnostics(diagnostics),
  };
}

/** The provider of a process that an engine has launched in its root module. */
export function launchedProvider(options: ConnectionOptions, release: string): Provider {
  const journal = new Journal(process.cwd(), process.env);
  const hints = new HintFile(process.cwd(), process.env);
  process.on("exit", (status) => {
    // Only the engine's call to shut down ends the process with 0.
    if (status !== 0) return;
    journal.end();
    hints.save();
  });
  return new Provider(options, { journal, hints, release });
}

/** What only a launched provider has. */
interface Launch {
  readonly journal?: Journal;
  readonly hints?: HintFile;
  readonly release?: string;
}

/** Translates the plugin protocol's calls into the life cycle's operations. */
export class Provider implements ProviderService {
  readonly #configuration: Configuration;
  readonly #journal: Journal | undefined;
  readonly #hints: HintFile | undefined;
  readonly #release: string | undefined;

  constructor(options: ConnectionOptions, { journal, hints, release }: Launch = {}) {
    this.#hints = hints;
    this.#release = release;
    this.#journal = journal;
    this.#configuration = new Configuration(options);
  }

  async getMetadata(): Promise<wire.GetMetadata_Response> {
    const list = (types: Iterable<string>): { typeName: string }[] => [...types].map((typeName) => ({ typeName }));
    const offered = {
      resources: list(resources.keys()),
      dataSources: list(dataSources.keys()),
      ephemeralResources: list(ephemeralResources.keys()),
      listResources: list(Object.keys(listBlocks())),
      actions: list(actions.keys()),
    };
    return { ...offered, serverCapabilities: SERVER_CAPABILITIES, diagnostics: [] };
  }

  getProviderSchema(): Uint8Array {
    return encodeProviderSchema(this.#configuration.env);
  }

  getResourceIdentitySchemas(): Uint8Array {
    return identity.encodeIdentitySchemas();
  }

  validateProviderConfig({
    config,
  }: wire.ValidateProviderConfig_Request): Promise<wire.ValidateProviderConfig_Response> {
    return validateBlock(() => ({ doc: providerBlock.doc, fields: providerBlock.fields }), { config });
  }

  validateResourceConfig(request: wire.ValidateResourceConfig_Request): Promise<wire.ValidateResourceConfig_Response> {
    return validateBlock(() => definitionOf(resources, request.typeName), request);
  }

  validateDataResourceConfig(
    request: wire.ValidateDataResourceConfig_Request,
  ): Promise<wire.ValidateDataResourceConfig_Response> {
    return validateBlock(() => definitionOf(dataSources, request.typeName), request);
  }

  validateEphemeralResourceConfig(
    request: wire.ValidateEphemeralResourceConfig_Request,
  ): Promise<wire.ValidateEphemeralResourceConfig_Response> {
    return validateBlock(() => definitionOf(ephemeralResources, request.typeName), request);
  }

  configureProvider({ config }: wire.ConfigureProvider_Request): Promise<wire.ConfigureProvider_Response> {
    return catchAsDiagnostic("Cannot configure the OpenStack provider", {}, async () => {
      const values = decode(providerBlock.fields, config) ?? {};
      const refusals = checkRelease(values.stackwright_release, this.#release);
      return {
        diagnostics: toWireDiagnostics(refusals.length > 0 ? refusals : await this.#configuration.apply(values)),
      };
    });
  }

  async stopProvider(): Promise<wire.StopProvider_Response> {
    this.#configuration.stop();
    return { error: "" };
  }

  upgradeResourceState({
    typeName,
    version,
    rawState,
  }: wire.UpgradeResourceState_Request): Promise<wire.UpgradeResourceState_Response> {
    return catchAsDiagnostic<wire.UpgradeResourceState_Response>(
      `Cannot open the state of ${typeName}`,
      { upgradedState: undefined },
      async () => {
        const definition = definitionOf(resources, typeName);
        const { fields } = definition;
        const state = conform(fields, upgradedAttributes(rawState, version, definition));
        this.#configuration.quotas.noteStored(definition, state);
        await this.#journal?.noteStored(typeName, state, this.#configuration.accounts);
        return { upgradedState: encode(fields, state), diagnostics: [] };
      },
    );
  }

  /** There is only version 0. */
  upgradeResourceIdentity({
    rawIdentity,
  }: wire.UpgradeResourceIdentity_Request): wire.UpgradeResourceIdentity_Response {
    return { upgradedIdentity: identity.storedIdentity(rawIdentity), diagnostics: [] };
  }

  moveResourceState(request: wire.MoveResourceState_Request): Promise<wire.MoveResourceState_Response> {
    const { sourceTypeName, targetTypeName, sourcePrivate } = request;
    const unmoved = { targetState: undefined, targetPrivate: sourcePrivate };
    return catchAsDiagnostic<wire.MoveResourceState_Response>(`Cannot move ${sourceTypeName}`, unmoved, () => {
      const definition = definitionOf(resources, targetTypeName);
      const moved = toResponse(definition, moveState(definition, request), sourcePrivate);
      const targetIdentity = identity.storedIdentity(request.sourceIdentity);
      return {
        targetState: moved.newState,
        targetPrivate: moved.private,
        targetIdentity,
        diagnostics: moved.diagnostics,
      };
    });
  }

  readResource(request: wire.ReadResource_Request): Promise<wire.ReadResource_Response> {
    const unchanged = { newState: request.currentState, private: request.private };
    return catchAsDiagnostic(`Cannot read ${request.typeName}`, unchanged, async () => {
      const definition = this.#configuration.applyTo(definitionOf(resources, request.typeName));
      const state = decode(definition.fields, request.currentState);
      const { unavailableReason } = this.#configuration;
      if (!state) return { ...unchanged, diagnostics: [] };
      if (unavailableReason) {
        const detail = `${unavailableReason} This plan takes its objects to be as they were last seen.`;
        return {
          ...unchanged,
          diagnostics: toWireDiagnostics([{ severity: "warning", summary: "Not refreshed", detail }]),
        };
      }
      await this.#hints?.open(this.#configuration.account);
      const outcome = await refresh(definition, this.#configuration.account, {
        state,
        privateState: decodePrivate(request.private),
      });
      if (!outcome.state) this.#configuration.quotas.forget(definition, state);
      return toResponse(definition, outcome, request.private);
    }).then((reply) => identity.withReadIdentity(this.#configuration, request, reply));
  }

  planResourceChange(request: wire.PlanResourceChange_Request): Promise<wire.PlanResourceChange_Response> {
    // The private state is passed on even for a replacement, whose delete half needs it. The engine then plans the
    // new object with these same bytes, which is the only sign that it replaces another.
    const base = {
      ...LEGACY,
      plannedState: request.proposedNewState,
      plannedPrivate: request.priorPrivate,
      plannedIdentity: identity.heldIdentity(request.priorState, request.priorIdentity),
      requiresReplace: [],
    };
    return catchAsDiagnostic<wire.PlanResourceChange_Response>(`Cannot plan ${request.typeName}`, base, async () => {
      const definition = this.#configuration.applyTo(definitionOf(resources, request.typeName));
      const { fields } = definition;
      const config = decode(fields, request.config);
      if (!config) return { ...base, diagnostics: [] };
      const prior = decode(fields, request.priorState);
      if (prior) this.#configuration.quotas.forget(definition, prior);
      const privateState = prior ? decodePrivate(request.priorPrivate) : {};
      const { planned, replace, features, diagnostics } = plan(definition, {
        config,
        prior,
        privateState,
        env: this.#configuration.env,
        earlier: this.#configuration.changes,
      });
      if (planned !== prior && !hasErrors(diagnostics)) {
        const isReplacement = !prior && request.priorPrivate.length > 0;
        const change = { config, planned, features, isNew: !prior, isReplacement };
        diagnostics.push(...(await this.#configuration.check(definition, change, prior, replace.length > 0)));
        if (!prior)
          diagnostics.push(...((await this.#journal?.check(definition, change, this.#configuration.accounts)) ?? []));
      }
      return {
        ...base,
        plannedPrivate: prior && request.priorPrivate.length === 0 ? encodePrivate(NO_BYTES, {}) : request.priorPrivate,
        plannedState: encode(fields, planned),
        requiresReplace: replace.map((name) => toAttributePath([name])),
        diagnostics: toWireDiagnostics(diagnostics),
      };
    });
  }

  applyResourceChange(request: wire.ApplyResourceChange_Request): Promise<wire.ApplyResourceChange_Response> {
    const unchanged = { ...LEGACY, newState: request.priorState, private: request.plannedPrivate };
    return catchAsDiagnostic<wire.ApplyResourceChange_Response>(
      `Cannot apply ${request.typeName}`,
      unchanged,
      async () => {
        const definition = this.#configuration.applyTo(definitionOf(resources, request.typeName));
        return { ...LEGACY, ...toResponse(definition, await this.#apply(definition, request), request.plannedPrivate) };
      },
    ).then((reply) => identity.withAppliedIdentity(this.#configuration, request, reply));
  }

  importResourceState(request: wire.ImportResourceState_Request): Promise<wire.ImportResourceState_Response> {
    const { typeName } = request;
    return catchAsDiagnostic<wire.ImportResourceState_Response>(
      `Cannot import ${typeName}`,
      { importedResources: [] },
      async () => {
        const definition = this.#configuration.applyTo(definitionOf(resources, typeName));
        const outcome = await identity.importRequested(definition, this.#configuration.account, request);
        const { newState, private: privateState, diagnostics } = toResponse(definition, outcome, NO_BYTES);
        const found = await identity.identityOf(this.#configuration, typeName, newState);
        return {
          importedResources: outcome.state
            ? [{ typeName, state: newState, private: privateState, identity: found }]
            : [],
          diagnostics,
        };
      },
    );
  }

  generateResourceConfig(request: wire.GenerateResourceConfig_Request): Promise<wire.GenerateResourceConfig_Response> {
    return generateResourceConfig(request);
  }

  validateListResourceConfig(
    request: wire.ValidateListResourceConfig_Request,
  ): Promise<wire.ValidateListResourceConfig_Response> {
    return checkList(request);
  }

  listResource(request: wire.ListResource_Request, signal: AbortSignal): AsyncIterable<wire.ListResource_Event> {
    return listResource(this.#configuration, request, signal);
  }

  readDataSource({ typeName, config }: wire.ReadDataSource_Request): Promise<wire.ReadDataSource_Response> {
    return catchAsDiagnostic<wire.ReadDataSource_Response>(
      `Cannot read data source ${typeName}`,
      { state: undefined },
      async () => {
        const definition = definitionOf(dataSources, typeName);
        const { fields } = definition;
        const { state, diagnostics } = await readData(
          definition,
          this.#configuration.account,
          decode(fields, config) ?? {},
        );
        return { state: encode(fields, state), diagnostics: toWireDiagnostics(diagnostics) };
      },
    );
  }

  openEphemeralResource(request: wire.OpenEphemeralResource_Request): Promise<wire.OpenEphemeralResource_Response> {
    const unopened = { result: undefined };
    return catchAsDiagnostic<wire.OpenEphemeralResource_Response>(
      `Cannot open ${request.typeName}`,
      unopened,
      async () => {
        const definition = definitionOf(ephemeralResources, request.typeName);
        const config = decode(definition.fields, request.config) ?? {};
        const { state, diagnostics } = await openEphemeral(definition, this.#configuration.account, config);
        return { result: encode(definition.fields, state), diagnostics: toWireDiagnostics(diagnostics) };
      },
    );
  }

  /** No ephemeral resource holds anything open. */
  closeEphemeralResource(): void {}

  validateActionConfig(request: wire.ValidateActionConfig_Request): Promise<wire.ValidateActionConfig_Response> {
    return checkAction(request);
  }

  planAction(request: wire.PlanAction_Request): Promise<wire.PlanAction_Response> {
    return checkAction(request);
  }

  invokeAction(request: wire.InvokeAction_Request): AsyncIterable<wire.InvokeAction_Event> {
    return invokeAction(this.#configuration, request);
  }

  #apply(definition: ResourceDefinition, request: wire.ApplyResourceChange_Request): Promise<Outcome> {
    const { fields } = definition;
    const { account } = this.#configuration;
    const [state, planned, config = {}] = [request.priorState, request.plannedState, request.config].map((value) =>
      decode(fields, value),
    );
    const made = { config, planned: planned ?? {} };
    if (!state) return this.#journal?.create(definition, account, made) ?? create(definition, account, made);
    const stored = { state, privateState: decodePrivate(request.plannedPrivate) };
    return planned ? update(definition, account, stored, { config, planned }) : destroy(definition, account, stored);
  }
}
