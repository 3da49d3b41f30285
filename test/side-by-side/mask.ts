// Replaces what differs between any two runs. An id becomes the name of the resource that has it.
import type { Json } from "../support/http.ts";
import type { Observed, Recording } from "./recording.ts";

const ID =
  /\b[0-9a-f]{8}(?:[-_][0-9a-f]{4}){3}[-_][0-9a-f]{12}\b|(?<=[-_])[0-9a-f]{8}(?:[-_][0-9a-f]{4}){3}[-_][0-9a-f]{12}|\b[0-9a-f]{32}\b/g;
const ADDRESS = /\b\d+(?:\.\d+){3}\b(?!\/\d)|\bfd00:[0-9a-f:]+\b(?![:/])|\bfa:16:3e(?::[0-9a-f]{2}){3}/g;
/** A key or a certificate in base64, as a kubeconfig has them. */
export const ENCODED_PEM = /LS0tLS1CRUdJTi[\w+/=]+/g;
const FRESH: [RegExp, string][] = [
  [/\w{3}, \d\d \w{3} \d{4} \d\d:\d\d:\d\d GMT/g, "<http date>"],
  [/\btx[0-9a-f]{21}-[0-9a-f]{10}\b/g, "<request>"],
  [/(?<=temp_url_(?:sig|expires)=)\w+/g, "<signed>"],
  [/\d{4}-\d\d-\d\d([T ])\d\d:\d\d:\d\d(?:\.\d+)?/g, "<date>$1<time>"],
  [/\/stackwright-image-\w+/g, "/<folder>"],
  [/(?<=:\/\/127\.0\.0\.1):\d+/g, ""],
  [/\bhost-[0-9a-f]+(?:-[0-9a-f]*){3,7}/g, "<host>"],
  [/-----BEGIN [^-]*-----[^-]+-----END [^-]*-----|ssh-rsa \S+/g, "<key>"],
  [ENCODED_PEM, "<key>"],
  [/\b[0-9a-f]{2}(?::[0-9a-f]{2}){15}\b/g, "<fingerprint>"],
];
/** The cloud derives these addresses. It picks the others at random. */
const DERIVED = new Set(["gateway_ip", "start", "end"]);

type Mask = (value: Json) => Json;

/** `shared` holds the ids that the other run met too, such as the project's. */
export function maskFor({ name, steps }: Recording, step: Observed, shared: Set<string>): Mask {
  const names = new Map<string, string>();
  for (const { name, type, attributes, managed } of [step, ...steps]
    .flatMap(({ instances }) => instances)
    .sort(byName)) {
    if (managed && !type.includes("associate") && !names.has(attributes.id)) names.set(attributes.id, name);
  }
  // An object that the scenario made beforehand is named by its position in the configuration.
  const given = [...new Set(steps.flatMap(({ hcl }) => hcl.match(ID) ?? []))];
  const stated = new Set(step.hcl.match(ADDRESS));
  // In a header's name, its first letter comes back as a capital.
  const run = new RegExp(name.slice(-8), "gi");

  function label(id: string): string {
    if (shared.has(id)) return id;
    return `<${names.get(id) ?? (given.includes(id) ? `given ${given.indexOf(id) + 1}` : "id")}>`;
  }

  function maskText(text: string, key: string): string {
    const steady = FRESH.reduce((rest, [pattern, stand]) => rest.replace(pattern, stand), text);
    return steady
      .replace(run, "<run>")
      .replace(ID, label)
      .replace(ADDRESS, (address) => (stated.has(address) || DERIVED.has(key) ? address : "<address>"));
  }

  function mask(value: Json, key = ""): Json {
    if (typeof value === "string") return maskText(value, key);
    if (Array.isArray(value)) return value.map((each) => mask(each, key));
    if (value === null || typeof value !== "object") return value;
    return Object.fromEntries(Object.entries(value).map(([name, each]) => [maskText(name, key), mask(each, name)]));
  }
  return mask;
}

const byName = (one: { name: string }, other: { name: string }): number => one.name.localeCompare(other.name);

export function sharedIds(one: Recording, other: Recording): Set<string> {
  const theirs = new Set(JSON.stringify(other).match(ID));
  return new Set(
    JSON.stringify(one)
      .match(ID)
      ?.filter((id) => theirs.has(id)),
  );
}
