// Whether a row has the key of a create request. That alone never makes the row ours.
import { BlockList, isIP } from "node:net";
import type { Body, Collection } from "./collection.ts";

const plain = (value: unknown): string =>
  String(value ?? "")
    .trim()
    .toLowerCase();

/** Services respell addresses, clear a prefix's host bits, and add the length of a single address. */
function samePrefix(one: string, other: string): boolean {
  const version = isIP(one.replace(/\/\d+$/, ""));
  const whole = version === 4 ? 32 : 128;
  const [[address = "", length = whole], [otherAddress = "", otherLength = whole]] = [one.split("/"), other.split("/")];
  if (!version || isIP(otherAddress) !== version || +length !== +otherLength || +length > whole) return false;
  const family = version === 4 ? "ipv4" : "ipv6";
  const range = new BlockList();
  range.addSubnet(address, +length, family);
  return range.check(otherAddress, family);
}

const keyNames = ({ recovery }: Collection): readonly string[] => recovery?.key ?? ["name"];
const normal = ({ recovery }: Collection, object: Body): Body => ({ ...object, ...recovery?.normal?.(object) });

/** Equal for requests whose objects the key cannot tell apart. */
export function keyOf(collection: Collection, request: Body): string {
  const sent = normal(collection, request);
  return JSON.stringify(keyNames(collection).map((name) => plain(sent[name])));
}

/** The row has the request's key and parents. A key that the row does not show says nothing. */
export function hasKeyOf(collection: Collection, request: Body, row: Body): boolean {
  const [sent, shown] = [normal(collection, request), normal(collection, row)];
  const parents = collection.recovery?.parents?.filter((name) => sent[name]) ?? [];
  return [...keyNames(collection), ...parents].every((name) => {
    const [one, other] = [plain(sent[name]), plain(shown[name])];
    return shown[name] === undefined || one === other || samePrefix(one, other);
  });
}
