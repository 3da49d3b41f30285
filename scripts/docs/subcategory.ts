const BY_PREFIX: Readonly<Record<string, string>> = {
  bgpvpn: "BGP VPN / Neutron",
  blockstorage: "Block Storage / Cinder",
  compute: "Compute / Nova",
  containerinfra: "Container Infrastructure / Magnum",
  db: "Databases / Trove",
  dns: "DNS / Designate",
  fw: "Firewalls / Neutron",
  identity: "Identity / Keystone",
  images: "Images / Glance",
  keymanager: "Key Manager / Barbican",
  lb: "Load Balancing / Octavia",
  loadbalancer: "Load Balancing / Octavia",
  networking: "Networking / Neutron",
  objectstorage: "Object Storage / Swift",
  orchestration: "Orchestration / Heat",
  sharedfilesystem: "Shared File Systems / Manila",
  taas: "Tap as a Service / Neutron",
  vpnaas: "VPN / Neutron",
  workflow: "Workflows / Mistral",
};

/** The heading under which the registry lists a type. */
export function subcategory(type: string): string {
  const prefix = type.split("_")[1] ?? "";
  const name = BY_PREFIX[prefix];
  if (!name) throw new Error(`The prefix "${prefix}" has no subcategory. Add it to scripts/docs/subcategory.ts.`);
  return name;
}
