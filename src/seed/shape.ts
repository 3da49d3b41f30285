// What a seed file may hold. Every scalar arrives as text, so that a name such as 22.10 stays as it was typed.
import * as v from "valibot";
import { parseFlag } from "../cloud/settings/layer.ts";
import { didYouMean } from "../did-you-mean.ts";
import { block, isCidr, width } from "../sandbox/core/ip.ts";

export const unknownKey = (key: string, known: string[]): string =>
  `Unknown key.${didYouMean(key, known) || ` The keys here are ${known.join(", ")}.`}`;

const MAPPING = 'Expected "key: value" pairs.';
// Valibot would take a list for an object.
const notList = v.custom<unknown>((value) => !Array.isArray(value), MAPPING);

function mapping<E extends v.ObjectEntries>(
  entries: E,
): v.GenericSchema<unknown, v.InferOutput<v.StrictObjectSchema<E, undefined>>> {
  const message = ({ expected, input }: v.StrictObjectIssue): string => {
    if (expected === "never") return unknownKey(String(input), Object.keys(entries));
    return expected === "Object" ? MAPPING : "It is required.";
  };
  return v.pipe(notList, v.strictObject(entries, message));
}

const mapOf = <T>(value: v.GenericSchema<unknown, T>): v.GenericSchema<unknown, Record<string, T>> =>
  v.pipe(notList, v.record(v.string(), value, MAPPING));
const list = <T>(item: v.GenericSchema<unknown, T>): v.GenericSchema<unknown, T[]> =>
  v.array(item, "Expected a list. Write [] for an empty one.");
const filledList = <T>(item: v.GenericSchema<unknown, T>): v.GenericSchema<unknown, T[]> =>
  v.pipe(v.array(item, "Expected a list."), v.nonEmpty("Expected at least one. Leave the key out for the default."));
const matching = (pattern: RegExp, message: string): v.GenericSchema<unknown, string> =>
  v.pipe(v.string(message), v.regex(pattern, message));

function whole(least: number, most = 2 ** 31 - 1): v.GenericSchema<unknown, number> {
  const message = `Expected a whole number from ${least} to ${most}.`;
  return v.pipe(
    matching(/^-?\d+$/, message),
    v.transform(Number),
    v.minValue(least, message),
    v.maxValue(most, message),
  );
}

const text = v.string("Expected text.");
const name = matching(/^(?=.*\S).{1,255}$/u, "Expected a name of 1 to 255 characters.");
const uuid = matching(/^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/, "Expected a UUID in lower case.");
const flag = v.pipe(v.string("Expected true or false."), v.transform(parseFlag), v.boolean("Expected true or false."));
const hasRoom = (value: string): boolean => block(value).prefix <= width(block(value).version) - 2;
const cidr = v.custom<string>(
  (value) => isCidr(value) && block(value).prefix > 0 && hasRoom(value),
  "Expected a CIDR of four or more addresses, such as 198.51.100.0/24.",
);
const publicKey = matching(/^(ssh|ecdsa|sk)-\S+ AAAA[A-Za-z\d+/]+=*(\s|$)/, "Expected an SSH public key.");

const network = mapping({ name, id: v.optional(uuid), cidr, subnet: v.optional(name) });
const limits = v.optional(mapOf(whole(-1)));

export const seedShape = mapping({
  regions: v.optional(filledList(matching(/^\w[\w.-]*$/, "Expected a name of letters, digits, '_', '.' and '-'."))),
  flavors: v.optional(
    list(
      mapping({
        name,
        id: v.optional(matching(/^[\w.-]([\w. -]*[\w.-])?$/, "Expected an id of letters, digits, '_', '.' and '-'.")),
        vcpus: whole(1),
        ram: whole(1),
        disk: v.optional(whole(0), "0"),
        ephemeral: v.optional(whole(0)),
        swap: v.optional(whole(0)),
        extra_specs: v.optional(mapOf(text)),
      }),
    ),
  ),
  images: v.optional(
    list(
      mapping({
        name,
        id: v.optional(uuid),
        min_disk: v.optional(whole(0)),
        min_ram: v.optional(whole(0)),
        tags: v.optional(list(name)),
        properties: v.optional(mapOf(text)),
      }),
    ),
  ),
  external_networks: v.optional(list(network)),
  networks: v.optional(list(network)),
  availability_zones: v.optional(filledList(mapping({ name, hosts: v.optional(whole(1, 1000), "1") }))),
  volume_types: v.optional(filledList(mapping({ name }))),
  share_types: v.optional(filledList(mapping({ name, share_servers: v.optional(flag, "false") }))),
  key_pairs: v.optional(list(mapping({ name, public_key: v.optional(publicKey) }))),
  quotas: v.optional(
    mapping({ compute: limits, volume: limits, network: limits, load_balancer: limits, share: limits, dns: limits }),
  ),
});

export type SeedContents = v.InferOutput<typeof seedShape>;
