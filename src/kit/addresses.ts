import { isIP } from "node:net";
import ipaddr from "ipaddr.js";
import { type Field, string } from "../schema/field.ts";

/** ipaddr.js also takes octal, short and zoned forms, which no service does. */
export function ipVersionOf(text: string): 4 | 6 | undefined {
  const [address = ""] = text.split("/");
  const version = address.includes("%") ? 0 : isIP(address);
  return version === 4 || version === 6 ? version : undefined;
}

const isAddress = (text: string): boolean => !text.includes("/") && ipVersionOf(text) !== undefined;
export const isCidr = (text: string): boolean => ipVersionOf(text) !== undefined && ipaddr.isValidCIDR(text);

export function canonicalAddress(text: string): string {
  return isAddress(text) ? ipaddr.parse(text).toString() : text;
}

/** The range that a prefix covers. A bare address is the range of that one host. */
export function canonicalPrefix(text: string): string {
  const cidr = isAddress(text) ? `${text}/${ipVersionOf(text) === 4 ? 32 : 128}` : text;
  if (!isCidr(cidr)) return text;
  const family = ipVersionOf(cidr) === 4 ? ipaddr.IPv4 : ipaddr.IPv6;
  return `${family.networkAddressFromCIDR(cidr).toString()}/${ipaddr.parseCIDR(cidr)[1]}`;
}

export function covers(cidr: string, address: string): boolean {
  const comparable = isCidr(cidr) && isAddress(address) && ipVersionOf(cidr) === ipVersionOf(address);
  return comparable && ipaddr.parse(address).match(ipaddr.parseCIDR(cidr));
}

export function addressNumber(address: string): bigint {
  return BigInt(`0x${Buffer.from(ipaddr.parse(address).toByteArray()).toString("hex")}`);
}

/** The address that lies `distance` after this one. */
export function offsetAddress(address: string, distance: bigint): string {
  const digits = (addressNumber(address) + distance).toString(16).padStart(ipVersionOf(address) === 4 ? 8 : 32, "0");
  return ipaddr.fromByteArray([...Buffer.from(digits, "hex")]).toString();
}

export function ipAddress(doc: string): Field<string> {
  return string(doc)
    .canonical(canonicalAddress)
    .check((text) => (isAddress(text) ? undefined : 'must be an IP address such as "192.0.2.7" or "2001:db8::7"'));
}

/** A CIDR, or one address. */
export function ipPrefix(doc: string): Field<string> {
  const problem = 'must be an IP address or a CIDR such as "192.0.2.0/24"';
  return string(doc)
    .canonical(canonicalPrefix)
    .check((text) => (isAddress(text) || isCidr(text) ? undefined : problem));
}

/** A CIDR without host bits. */
export function networkCidr(doc: string): Field<string> {
  return string(doc)
    .canonical(canonicalPrefix)
    .check((text) => {
      if (!isCidr(text)) return 'must be a CIDR such as "192.0.2.0/24"';
      const network = canonicalPrefix(text);
      const exact = network.startsWith(`${ipaddr.parseCIDR(text)[0].toString()}/`);
      return exact ? undefined : `must be a network's address, such as "${network}"`;
    });
}

export function canonicalMac(text: string): string {
  return text.toLowerCase().replaceAll(/[-:.]/g, "");
}

export function macAddress(doc: string): Field<string> {
  const problem = 'must be a MAC address such as "fa:16:3e:00:00:01"';
  return string(doc)
    .canonical(canonicalMac)
    .check((text) => (/^[0-9a-f]{12}$/.test(canonicalMac(text)) ? undefined : problem));
}
