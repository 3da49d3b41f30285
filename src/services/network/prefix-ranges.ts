import { addressNumber, canonicalPrefix, ipVersionOf, isCidr } from "../../kit/addresses.ts";

type Range = { first: bigint; end: bigint };

export const distinctPrefixes = (prefixes: readonly string[]): string[] => [...new Set(prefixes.map(canonicalPrefix))];

export const baseOf = (cidr: string): string => cidr.replace(/\/.*/, "");
export const sizeOf = (cidr: string): bigint =>
  2n ** BigInt((ipVersionOf(cidr) === 4 ? 32 : 128) - Number(cidr.split("/")[1]));

function rangeOf(cidr: string): Range {
  // IPv6 is moved past the end of IPv4, so that the two never meet.
  const first = addressNumber(baseOf(canonicalPrefix(cidr))) + (ipVersionOf(cidr) === 4 ? 0n : 2n ** 33n);
  return { first, end: first + sizeOf(cidr) };
}

function coverage(prefixes: readonly string[]): string {
  const merged: Range[] = [];
  for (const range of prefixes.map(rangeOf).sort((a, b) => Number(a.first - b.first))) {
    const last = merged.at(-1);
    if (!last || last.end < range.first) merged.push(range);
    else if (last.end < range.end) last.end = range.end;
  }
  return merged.map(({ first, end }) => `${first}-${end}`).join();
}

/** Whether two lists of prefixes hold the same addresses, however they are ordered and cut. */
export function coverTheSame(one: readonly string[], other: readonly string[]): boolean {
  return [...one, ...other].every(isCidr) && coverage(one) === coverage(other);
}
