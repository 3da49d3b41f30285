const UNIT_MS: Record<string, number> = { ns: 1e-6, us: 1e-3, µs: 1e-3, ms: 1, s: 1000, m: 60_000, h: 3_600_000 };
const TERM = /(\d+(?:\.\d*)?|\.\d+)(ns|us|µs|ms|s|m|h)/gy;

/** Reads a duration as the engines write it, such as `1h30m`. */
export function parseDuration(text: string): number | undefined {
  if (text === "0") return 0;
  const terms = [...text.matchAll(TERM)];
  if (terms.length === 0 || terms.map(([term]) => term).join("") !== text) return undefined;
  return terms.reduce((total, [, amount, unit = ""]) => total + Number(amount) * (UNIT_MS[unit] ?? 0), 0);
}

export function checkDuration(text: string): string | undefined {
  return parseDuration(text) === undefined ? 'must be a duration such as "30s", "10m" or "1h30m"' : undefined;
}
