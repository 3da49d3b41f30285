// The text of src/services/kinds.ts: a typed export for each resource type that can be found again.
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Resource } from "../../src/schema/definition.ts";
import { isAbsent } from "../../src/schema/identity.ts";
import type { Kind } from "../../src/schema/kind.ts";

const SERVICES = join(import.meta.dirname, "../../src/services");
export const KINDS_FILE = join(SERVICES, "kinds.ts");

async function exportsOf<T>(service: string, file: string): Promise<[string, T][]> {
  const path = join(SERVICES, service, file);
  const exported: Record<string, T> = existsSync(path) ? await import(pathToFileURL(path).href) : {};
  return Object.entries(exported).sort(([a], [b]) => a.localeCompare(b, "en"));
}

const camelCase = (text: string): string =>
  text.toLowerCase().replace(/[ -](.)/g, (_, letter: string) => letter.toUpperCase());
const inWords = (name: string): string => name.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);

function canBeFound(exported: object): exported is Resource {
  if (!("definition" in exported)) return false;
  const { list, keys } = (exported as Resource).definition;
  return !isAbsent(list) && keys.by.length > 0;
}

/** A kind is named after its collection, or else after its export. The service's `converge.ts` comes first. */
async function derivedKinds(service: string): Promise<string[]> {
  const written = (await exportsOf<Kind>(service, "converge.ts")).map(([, { resource }]) => resource);
  const members = (await exportsOf<object>(service, "index.ts")).flatMap(([key, exported]): [string, object][] =>
    Array.isArray(exported) ? exported.map((each, index) => [`${key}[${index}]`, each]) : [[key, exported]],
  );
  return members.flatMap(([key, exported]) => {
    if (!canBeFound(exported) || written.includes(exported)) return [];
    const name = exported.definition.collection?.name ?? inWords(key);
    return `export const ${camelCase(name)} = kind({ name: "${name}" }, ${camelCase(service)}Types.${key});`;
  });
}

export async function kindsSource(): Promise<string> {
  const has = (service: string, file: string): boolean => existsSync(join(SERVICES, service, file));
  const services = readdirSync(SERVICES)
    .filter((service) => has(service, "index.ts"))
    .sort();
  const derived = await Promise.all(services.map(derivedKinds));
  return [
    "// The kinds that a stack can declare. The library exports each under the same name.",
    "// Written by `npm run kinds`. To change a kind, declare it in its service's converge.ts.",
    'import { kind } from "../kit/kind.ts";',
    ...services
      .filter((_, index) => derived[index]?.length)
      .map((service) => `import * as ${camelCase(service)}Types from "./${service}/index.ts";`),
    "",
    ...services
      .filter((service) => has(service, "converge.ts"))
      .map((each) => `export * from "./${each}/converge.ts";`),
    "",
    ...derived.flat(),
    "",
  ].join("\n");
}
