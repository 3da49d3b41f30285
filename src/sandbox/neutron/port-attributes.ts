import { type Attributes, NAMED } from "./attributes.ts";
import * as check from "./checks.ts";
import { QOS } from "./qos.ts";

const VNIC_TYPES = [
  "normal",
  "direct",
  "macvtap",
  "baremetal",
  "direct-physical",
  "virtio-forwarder",
  "smart-nic",
  "vdpa",
  "accelerator-direct",
  "accelerator-direct-physical",
  "remote-managed",
];

const addressPair = check.shape({}, { ip_address: check.asTyped(check.addressOrCidr), mac_address: check.mac });
const dhcpOption = check.shape(
  { opt_name: check.text, opt_value: check.nullable(check.text) },
  { ip_version: check.ipVersion },
);

export const portAttributes = {
  ...NAMED,
  ...QOS,
  network_id: { check: check.uuid, required: true, only: "create" },
  admin_state_up: { check: check.bool },
  mac_address: { check: check.mac },
  fixed_ips: { check: check.fixedIps },
  device_id: { check: check.text },
  device_owner: { check: check.text },
  security_groups: { check: check.uniqueList(check.uuid) },
  port_security_enabled: { check: check.bool },
  allowed_address_pairs: { check: check.list(addressPair) },
  extra_dhcp_opts: { check: check.list(dhcpOption) },
  "binding:vnic_type": { check: check.oneOf(...VNIC_TYPES) },
  "binding:host_id": { check: (value: unknown): string => check.text(value ?? ""), admin: true },
  "binding:profile": { check: (value: unknown): Record<string, unknown> => check.dictionary(value ?? {}) },
  dns_name: { check: check.dnsName },
  dns_domain: { check: check.dnsDomain },
} satisfies Attributes;
