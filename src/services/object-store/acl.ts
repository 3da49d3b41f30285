/** An access list as Swift stores it. */
export function cleanAcl(acl: string): string {
  const entries = acl.split(",").map((entry) => entry.trim());
  return entries
    .filter(Boolean)
    .map((entry) => entry.replace(/^\.(?:r|ref|referr?er)\s*:\s*(-?)\s*(?:\*\s*(?=\S))?/, ".r:$1"))
    .join(",");
}
