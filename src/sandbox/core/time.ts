/** To the second, as Neutron, Nova and Glance spell a time. */
export function now(): string {
  return new Date().toISOString().replace(/\.\d+/, "");
}
