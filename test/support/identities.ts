// Checks in this process that an object has one identity: in its state, in its type's `list` block and once imported.
import { isDeepStrictEqual } from "node:util";
import { conform } from "../../src/lifecycle/conform.ts";
import { hasErrors } from "../../src/lifecycle/diagnostic.ts";
import { generateConfig } from "../../src/lifecycle/generate-config.ts";
import { hasIdentity } from "../../src/lifecycle/identify.ts";
import { plan } from "../../src/lifecycle/plan.ts";
import { validate } from "../../src/lifecycle/validate.ts";
import { decode, encode } from "../../src/provider/codec.ts";
import { Configuration } from "../../src/provider/configuration.ts";
import { encodeIdentity, identityOf, importRequested } from "../../src/provider/identity.ts";
import { listResource } from "../../src/provider/lists.ts";
import { providerBlock } from "../../src/provider/provider-block.ts";
import type { ResourceDefinition } from "../../src/schema/definition.ts";
import { hiddenArguments } from "../../src/schema/imported.ts";
import { sameMeaning } from "../../src/schema/meaning.ts";
import { resources } from "../../src/services/index.ts";
import { decodeIdentity, listBlockOf } from "./driver/list.ts";
import type { Env, Json } from "./http.ts";
import { projectOf } from "./listed.ts";
import type { Instance } from "./workspace.ts";

/** What is wrong with the configuration that `-generate-config-out` writes for an import. Secrets are left to the user. */
function generatedProblems(definition: ResourceDefinition, { state, privateState }: Json): string[] {
  const { fields } = definition;
  const config = decode(fields, encode(fields, generateConfig(definition, state))) as Json;
  const invalid = validate(definition, config);
  const { planned = state, diagnostics } = hasErrors(invalid)
    ? { diagnostics: invalid }
    : plan(definition, { config, prior: state, privateState, env: {} });
  const isLeftToUser = (name: unknown) =>
    fields[String(name)]?.spec.sensitive || hiddenArguments.get(privateState)?.includes(String(name));
  const errors = diagnostics.filter(({ severity, path }) => severity === "error" && !isLeftToUser(path?.[0]));
  const changed = Object.entries(fields).filter(
    ([name, { spec }]) =>
      spec.mode !== "computed" && !isLeftToUser(name) && !sameMeaning(spec, planned[name], state[name]),
  );
  return [...errors.map(({ detail }) => detail), ...changed.map(([name]) => `it changes ${name}`)];
}

/** A sentence for each thing that is wrong. */
export async function checkIdentities(env: Env, instances: Instance[]): Promise<string[]> {
  const configuration = new Configuration({ env });
  await configuration.apply(conform(providerBlock.fields, {}));
  const lists = new Map<string, Promise<Json[]>>();

  async function list(typeName: string, values: Json): Promise<Json[]> {
    const config = encode(listBlockOf(typeName).fields, values);
    const request = { typeName, config, limit: Infinity, includeResourceObject: false };
    const found: Json[] = [];
    for await (const event of listResource(configuration, request, new AbortController().signal)) {
      found.push(decodeIdentity(event.identity) ?? event.diagnostic[0]?.detail);
    }
    return found;
  }

  async function check(instance: Instance): Promise<string[]> {
    const { type, attributes } = instance;
    const definition = resources.get(type);
    if (!definition || !hasIdentity(definition)) return [];
    const identify = async (state: Json) =>
      decodeIdentity(await identityOf(configuration, type, encode(definition.fields, state)));
    const identity = await identify(conform(definition.fields, attributes));
    const problems: string[] = [];
    const differs = (what: string, other: Json): void => {
      if (!isDeepStrictEqual(other, identity))
        problems.push(`${JSON.stringify(identity)}, but ${what} ${JSON.stringify(other)}`);
    };
    if (instance.identity) differs("the engine holds", instance.identity);

    const { parent } = definition.keys;
    const values = {
      ...(parent && !definition.collection && { [parent]: attributes[parent] }),
      ...(type.startsWith("openstack_dns_") && { project_id: projectOf(instance) }),
      region: attributes.region,
      include_other_projects: true,
      include_managed: true,
    };
    const key = JSON.stringify([type, values]);
    lists.set(key, lists.get(key) ?? list(type, values));
    const listed = (await lists.get(key)) ?? [];
    differs("the list has", listed.find((each) => isDeepStrictEqual(each, identity)) ?? listed);

    const request = { typeName: type, id: "", identity: encodeIdentity(identity) };
    const imported = await importRequested(definition, configuration.account, request);
    differs("its import gives", imported.state ? await identify(imported.state) : imported.diagnostics);
    if (imported.state) problems.push(...generatedProblems(definition, imported).map((each) => `generated: ${each}`));
    return problems.map((problem) => `${instance.address}: ${problem}`);
  }

  try {
    return (await Promise.all(instances.map(check))).flat();
  } finally {
    await configuration.account.connection.close();
  }
}
