// Which of an image's properties and a flavor's extra specs may go into a file that is committed.

/** Those that describe the guest. Any other could hold anything. */
const DESCRIPTIVE = /^(os_(distro|version|type|admin_user|purpose)|architecture|hypervisor_type|vm_mode|hw_\w+)$/;
/** A namespace of Nova, or of the Sovereign Cloud Stack's flavor standard. */
const STANDARD_SPEC = /^(hw|hw_rng|hw_video|quota|resources|trait|pci_passthrough|accel|scs):/;
const SECRET_KEY = /secret|passw|token|credential|key/i;

function pick(values: Record<string, unknown>, allowed: RegExp): Record<string, string> | undefined {
  const kept = Object.entries(values).flatMap(([key, value]): [string, string][] =>
    allowed.test(key) && !SECRET_KEY.test(key) && typeof value === "string" && !value.includes("://")
      ? [[key, value]]
      : [],
  );
  return kept.length > 0 ? Object.fromEntries(kept) : undefined;
}

export const imageProperties = (image: Record<string, unknown>): Record<string, string> | undefined =>
  pick(image, DESCRIPTIVE);
export const extraSpecs = (specs: Record<string, unknown>): Record<string, string> | undefined =>
  pick(specs, STANDARD_SPEC);
