/** An access list as Swift stores it. Ceph misreads any other spelling. */
export function cleanAcl(acl: string): string {
  const entries = acl.split(",").map((entry) => entry.trim());
  return entries
    .filter(Boolean)
    .map((entry) => entry.replace(/^\.(?:r|ref|referr?er)\s*:\s*(-?)\s*(?:\*\s*(?=\S))?/, ".r:$1"))
    .join(",");
}

/** What an access list means. Ceph sorts its entries, and only the order of the referrers counts. */
export function canonicalAcl(acl: string): string {
  const entries = cleanAcl(acl).split(",");
  const isReferrer = (entry: string): boolean => entry.startsWith(".r:");
  return [...entries.filter(isReferrer), ...entries.filter((entry) => !isReferrer(entry)).sort()].join(",");
}
