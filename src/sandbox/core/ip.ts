import ipaddr from "ipaddr.js";

export type Version = 4 | 6;

/** An address, or the block around it. A bare address is a block of one. */
export interface Block {
  version: Version;
  /** The address as given, with its host bits. */
  value: bigint;
  prefix: number;
  first: bigint;
  last: bigint;
}

export function width(version: Version): number {
  return version === 4 ? 32 : 128;
}

export function isAddress(text: unknown): text is string {
  if (typeof text !== "string") return false;
  return ipaddr.IPv4.isValidFourPartDecimal(text) || (ipaddr.IPv6.isValid(text) && !text.includes("%"));
}

export function isCidr(text: unknown): text is string {
  const [, address, prefix] = /^(.+)\/(\d{1,3})$/.exec(typeof text === "string" ? text : "") ?? [];
  return isAddress(address) && Number(prefix) <= width(block(address).version);
}

export function block(text: string): Block {
  const [address = "", length] = text.split("/");
  const bytes = ipaddr.parse(address).toByteArray();
  const version = bytes.length === 4 ? 4 : 6;
  const value = BigInt(`0x${Buffer.from(bytes).toString("hex")}`);
  const prefix = length === undefined ? width(version) : Number(length);
  const hostBits = (1n << BigInt(width(version) - prefix)) - 1n;
  return { version, value, prefix, first: value & ~hostBits, last: value | hostBits };
}

export function formatAddress(value: bigint, version: Version): string {
  return ipaddr.fromByteArray([...Buffer.from(value.toString(16).padStart(width(version) / 4, "0"), "hex")]).toString();
}

/** The usual spelling of an address or CIDR, host bits kept. */
export function canonical(text: string): string {
  const { value, version, prefix } = block(text);
  return formatAddress(value, version) + (text.includes("/") ? `/${prefix}` : "");
}

/** The CIDR without its host bits. */
export function networkOf(text: string): string {
  const { first, version, prefix } = block(text);
  return `${formatAddress(first, version)}/${prefix}`;
}

/** Also tells whether a CIDR holds an address. */
export function overlaps(one: string, other: string): boolean {
  const [a, b] = [block(one), block(other)];
  return a.version === b.version && a.first <= b.last && b.first <= a.last;
}

/** The address that SLAAC gives a MAC on a /64. */
export function eui64(cidr: string, mac: string): string {
  const hex = mac.replaceAll(":", "");
  return formatAddress(block(cidr).first | (BigInt(`0x${hex.slice(0, 6)}fffe${hex.slice(6)}`) ^ (1n << 57n)), 6);
}
