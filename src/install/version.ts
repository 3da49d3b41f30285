import type { VersionConstraint } from "../engine-cli/configuration-files.ts";

/** The upstream release whose schema we have. */
const COMPATIBLE = "3.4.0";

/** Build metadata, which ranges ignore. It shows in the lock file, and keeps us apart from upstream in a plugin cache. */
export const BUILD_METADATA = "+stackwright";

interface Version {
  readonly numbers: number[];
  readonly prerelease: string;
}

interface Term extends Version {
  readonly operator: string;
}

const TERM = /^(=|!=|>=|<=|>|<|~>)?\s*(\d+(?:\.\d+){0,2})(-[\w.-]+)?(?:\+[\w.-]+)?$/;

function parseTerm(text: string): Term | undefined {
  const [, operator = "=", numbers, prerelease = ""] = TERM.exec(text.trim()) ?? [];
  return numbers === undefined ? undefined : { operator, numbers: numbers.split(".").map(Number), prerelease };
}

function termsOf({ text, file }: VersionConstraint): Term[] {
  return text.split(",").map((part) => {
    const term = parseTerm(part);
    if (!term) throw new Error(`${file} has the version constraint "${text}", which is not valid.`);
    return term;
  });
}

const padded = ({ numbers: [major = 0, minor = 0, patch = 0] }: Version): [number, number, number] => [
  major,
  minor,
  patch,
];

function compare(a: Version, b: Version): number {
  const difference = padded(a)
    .map((number, index) => number - (b.numbers[index] ?? 0))
    .find(Boolean);
  if (difference || a.prerelease === b.prerelease) return difference ?? 0;
  if (!a.prerelease || !b.prerelease) return a.prerelease ? -1 : 1;
  return a.prerelease.localeCompare(b.prerelease, "en", { numeric: true });
}

export function isOlder(one: string, other: string): boolean {
  const [a, b] = [parseTerm(one), parseTerm(other)];
  return a !== undefined && b !== undefined && compare(a, b) < 0;
}

function allows(term: Term, version: Version): boolean {
  const order = compare(version, term);
  const fixed = term.numbers.slice(0, Math.max(1, term.numbers.length - 1));
  return Boolean(
    {
      "=": order === 0,
      "!=": order !== 0,
      ">": order > 0,
      ">=": order >= 0,
      "<": order < 0,
      "<=": order <= 0,
      "~>": order >= 0 && fixed.every((number, index) => number === padded(version)[index]),
    }[term.operator],
  );
}

const isExact = (term: Term): boolean => term.operator === "=";

/** The lowest version that some terms allow is always a bound, the patch after one, or the lowest of all. */
function firstAllowed(terms: Term[], preferred: Version[]): Version | undefined {
  const bounds = terms.map(padded);
  const next = bounds.map(([major, minor, patch]) => [major, minor, patch + 1]);
  const others = [bounds, next, [[0, 0, 1]]].flatMap((list) =>
    list.map((numbers): Version => ({ numbers, prerelease: "" })).sort((a, b) => compare(b, a)),
  );
  // Only an exact constraint selects a prerelease, and the engines take 0.0.0 for no version.
  return [...terms.filter(isExact), ...preferred.filter((version) => !version.prerelease), ...others].find(
    (version) => version.numbers.some(Boolean) && terms.every((term) => allows(term, version)),
  );
}

/** Leaves out each constraint that the conflict does not need. */
function conflictIn(constraints: VersionConstraint[]): VersionConstraint[] {
  let needed = constraints;
  for (const constraint of constraints) {
    const rest = needed.filter((other) => other !== constraint);
    if (!firstAllowed(rest.flatMap(termsOf), [])) needed = rest;
  }
  return needed;
}

export const exactPins = (constraints: VersionConstraint[]): VersionConstraint[] =>
  constraints.filter((constraint) => termsOf(constraint).some(isExact));

export const describeConstraints = (constraints: VersionConstraint[]): string =>
  constraints.map(({ text, file }) => `  "${text}" in ${file}`).join("\n");

/** A version that every constraint allows: the locked one if it can be. An exact constraint rules out build metadata. */
export function chooseVersion(constraints: VersionConstraint[], locked: string | undefined): string {
  const distinct = [...new Map(constraints.map((constraint) => [constraint.text, constraint])).values()];
  const terms = distinct.flatMap(termsOf);
  const version = firstAllowed(
    terms,
    [locked ?? "", COMPATIBLE].flatMap((text) => parseTerm(text) ?? []),
  );
  if (!version) {
    const conflict = describeConstraints(conflictIn(distinct));
    throw new Error(`No version of the provider, upstream's or ours, can meet these constraints:\n${conflict}`);
  }
  return padded(version).join(".") + version.prerelease + (terms.some(isExact) ? "" : BUILD_METADATA);
}
