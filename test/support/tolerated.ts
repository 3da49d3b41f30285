// Under `legacy_type_system` an engine only logs a provider's inconsistencies. This finds the ones that matter.
import type { Json } from "./http.ts";
import type { Instance } from "./workspace.ts";

const REPORT =
  /produced an (invalid plan|unexpected new value) for (.+?), but we are tolerating it.*\n.*\n((?: +- .*\n?)+)/g;

// Values appear in the log as Go expressions.
const EMPTY = String.raw`cty\.(?:NullVal\(.*\)|StringVal\(""\)|(?:List|Set|Map)ValEmpty\(.*\))`;
const ZERO = String.raw`(?:${EMPTY}|cty\.False|cty\.NumberIntVal\(0\))`;
const STRING = String.raw`"(?:[^"\\]|\\.)*"`;

const FINE_AT_PLAN = [
  // A default, or a prior value kept where the configuration omits the argument.
  /planned value .*for a non-computed attribute$/,
  // A zero value that stands for "unset".
  new RegExp(`does not match config value ${EMPTY}(?: nor prior value .*)?$`),
  new RegExp(String.raw`planned value cty\.NullVal\(.*\) does not match config value ${ZERO}(?: nor prior value .*)?$`),
  // A set with an unknown element, planned as wholly unknown.
  /planned value cty\.UnknownVal\(cty\.Set\(.* does not match config value .*cty\.UnknownVal/,
  // A rule set's blocks keep their places, whatever the configuration's order.
  /^\.rule(?:\[\d+\]\.\w+: planned value .* does not match config value|: block count in plan)/,
  // An omitted computed block, unknown or kept.
  /attribute representing nested block must not be unknown itself/,
  /block count in plan \(\d+\) (?:doesn't match|disagrees with) count in config \(0\)$/,
  /must be empty to indicate no blocks, not null$/,
  /^\.user_data: planned value cty\.StringVal\("[0-9a-f]{40}"\) does not match/,
];

// An import cannot tell which of two equal spellings a configuration uses, and leaves the other null.
const FINE_AT_IMPORT = [
  ...FINE_AT_PLAN,
  /^\.(?:no_fixed_ip|loadbalancer_id|fixed_ip)\b.*planned value cty\.NullVal\(.*\) does not match config value/,
];

const FINE_AT_APPLY = [new RegExp(`: was null, but now ${ZERO}$`), new RegExp(`: was ${ZERO}, but now null$`)];
// A Heat stack's outputs are planned as they were, since an unknown one would replace what refers to it.
const STACK_OUTPUTS = /^\.outputs\b/;

const isZero = (value: Json): boolean => !value || (typeof value === "object" && Object.keys(value).length === 0);

function matchesPlanned(planned: string, key: string, actual: Json): boolean {
  const found = new RegExp(String.raw`[{ ]"${key}":cty\.(\w+)(?:\((${STRING}|[^)]*)\))?`).exec(planned);
  const [, kind = "", argument = ""] = found ?? [];
  if (kind === "UnknownVal") return true;
  if (kind === "ListVal") {
    const elements = actual?.map((each: Json) => `cty.StringVal(${JSON.stringify(each)})`).join(", ");
    return planned.includes(`"${key}":cty.ListVal([]cty.Value{${elements}})`);
  }
  if (kind === "True") return actual === true;
  const value = /^(String|NumberInt)Val$/.test(kind) ? JSON.parse(argument) : undefined;
  return value ? value === actual : /^(NullVal|False|StringVal|NumberIntVal|\w+ValEmpty)$/.test(kind) && isZero(actual);
}

/** For a block in a set the engine does not say what differs, so look in the state for its equal, zero values aside. */
function onlyZeroValuesDiffer(problem: string, attributes: Json): boolean {
  const [, name = "", planned = ""] =
    /^\.(\w+): planned set element (cty\.ObjectVal.*) does not correlate/.exec(problem) ?? [];
  const elements: Json[] = attributes?.[name] ?? [];
  return elements.some((element) =>
    Object.entries(element).every(([key, value]) => matchesPlanned(planned, key, value)),
  );
}

export function unexpectedInconsistencies(log: string, state: Instance[], importing = false): string[] {
  const reports = [...log.matchAll(REPORT)];
  if (reports.length !== log.split("we are tolerating it").length - 1) return [`unreadable engine log:\n${log}`];
  const unexpected = reports.flatMap(([, kind, address, list = ""]) => {
    const { attributes } = state.find((instance) => instance.address === address) ?? {};
    const isFine = (problem: string): boolean =>
      kind === "invalid plan"
        ? (importing ? FINE_AT_IMPORT : FINE_AT_PLAN).some((pattern) => pattern.test(problem))
        : [...FINE_AT_APPLY, STACK_OUTPUTS].some((pattern) => pattern.test(problem)) ||
          onlyZeroValuesDiffer(problem, attributes);
    const problems = list
      .trimEnd()
      .split("\n")
      .map((line) => line.replace(/^ +- /, ""));
    return problems.filter((problem) => !isFine(problem)).map((problem) => `${kind} for ${address}: ${problem}`);
  });
  return [...new Set(unexpected)];
}
