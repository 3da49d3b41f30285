type Page = Record<string, unknown>;

function nextMarker(page: Page): string | null {
  const links = Object.entries(page).find(([key]) => key.endsWith("_links"))?.[1];
  const next: unknown = Array.isArray(links)
    ? links.find(({ rel }) => rel === "next")?.href
    : (page.next ?? (page.links as Page | undefined)?.next);
  return typeof next === "string" ? new URLSearchParams(next.replace(/.*\?/, "")).get("marker") : null;
}

/** The reply to a GET, with the rows of all its pages if it is a list. */
export async function wholeList(path: string, get: (path: string) => Promise<Page>, restarts = 5): Promise<Page> {
  const whole = await get(path);
  for (let marker = nextMarker(whole); marker; ) {
    const next = `${path}${path.includes("?") ? "&" : "?"}marker=${encodeURIComponent(marker)}`;
    const page = await get(next).catch((error: unknown) => (restarts > 0 ? undefined : Promise.reject(error)));
    // Somebody else may have deleted the object that the marker names.
    if (!page) return wholeList(path, get, restarts - 1);
    for (const [key, rows] of Object.entries(page)) {
      const earlier = whole[key];
      if (Array.isArray(earlier) && Array.isArray(rows) && !key.endsWith("links")) earlier.push(...rows);
    }
    marker = nextMarker(page);
  }
  return whole;
}
