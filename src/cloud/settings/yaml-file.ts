import { CloudError } from "../errors.ts";

type Path = readonly (string | number)[];

/** A place in a parsed YAML file, which can say where it is. */
export class YamlNode {
  readonly value: unknown;
  readonly #path: Path;
  readonly #locate: (path: Path) => string;

  constructor(value: unknown, path: Path, locate: (path: Path) => string) {
    this.value = value;
    this.#path = path;
    this.#locate = locate;
  }

  get source(): string {
    return `${this.#path.join(".") || "the top level"} (${this.#locate(this.#path)})`;
  }

  /** The members of a mapping; none if the value was left empty. */
  entries(): [string, YamlNode][] {
    if (this.value === null) return [];
    if (typeof this.value !== "object" || Array.isArray(this.value)) {
      throw new CloudError(`Expected "key: value" lines at ${this.source}. Check the indentation.`);
    }
    return Object.entries(this.value).map(([key, value]) => [key, this.#child(key, value)]);
  }

  get(key: string): YamlNode | undefined {
    return this.entries().find(([name]) => name === key)?.[1];
  }

  items(): YamlNode[] {
    if (this.value === null) return [];
    if (!Array.isArray(this.value)) throw new CloudError(`Expected a list at ${this.source}.`);
    return this.value.map((value: unknown, index) => this.#child(index, value));
  }

  /** The `source` of a place below this one, which need not exist. */
  sourceOf(path: Path): string {
    return new YamlNode(undefined, [...this.#path, ...path], this.#locate).source;
  }

  #child(key: string | number, value: unknown): YamlNode {
    return new YamlNode(value, [...this.#path, key], this.#locate);
  }
}

/** Scalars stay as typed, so that a password of 007 or an id of 1e5 is not read as a number. */
export async function parseYaml(file: string, text: string, { uniqueKeys = false } = {}): Promise<YamlNode> {
  const { LineCounter, isMap, isNode, parseDocument, visit } = await import("yaml");
  const lineCounter = new LineCounter();
  const document = parseDocument(text.replace(/\r\n?/g, "\n"), {
    schema: "failsafe",
    customTags: ["null"],
    merge: true,
    uniqueKeys,
    prettyErrors: false,
    logLevel: "error",
    lineCounter,
  });
  const at = (offset: number | undefined): string =>
    offset === undefined ? file : `${file}, line ${lineCounter.linePos(offset).line}`;
  // The parser's own messages quote the text, which may be a password.
  const invalid = (offset: number | undefined, problem: string): CloudError =>
    new CloudError(
      `Invalid YAML in ${at(offset)}: ${problem}. Indent with spaces, and quote values that hold special characters.`,
    );

  const [problem] = [...document.errors, ...document.warnings.filter(({ code }) => code === "TAG_RESOLVE_FAILED")];
  if (problem) throw invalid(problem.pos[0], problem.code.toLowerCase().replaceAll("_", " "));
  const anchors = new Set<string | undefined>();
  visit(document, {
    Value: (_, node) => void anchors.add(node.anchor),
    Alias: (_, alias) => {
      if (!anchors.has(alias.source)) throw invalid(alias.range?.[0], "an alias has no anchor");
    },
  });
  let value: unknown;
  try {
    value = document.toJS({ maxAliasCount: 10_000 });
  } catch {
    throw invalid(undefined, "its aliases and merge keys cannot be expanded");
  }
  // A member is at its key. One that is missing, or comes through an alias, is at the nearest place above it.
  const offsetOf = (path: Path): number | undefined => {
    const above = path.slice(0, -1);
    const parent = document.getIn(above, true);
    const pair = isMap(parent) ? parent.items.find(({ key }) => String(key) === path.at(-1)) : undefined;
    const node = pair?.key ?? document.getIn(path, true);
    if (isNode(node)) return node.range?.[0];
    return path.length > 0 ? offsetOf(above) : undefined;
  };
  return new YamlNode(value, [], (path) => at(offsetOf(path)));
}
