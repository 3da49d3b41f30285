/** A `problem` would stop a switch. A `warning` might, or marks a check that could not be made. */
type Level = "ok" | "note" | "warning" | "problem";

export interface Finding {
  level: Level;
  text: string;
  details: readonly string[];
}

export interface Section {
  title: string;
  findings: Finding[];
}

/** The lines of a message after its first are details. */
export function finding(level: Level, message: string, details: readonly string[] = []): Finding {
  const [text = "", ...rest] = message.split(/\r?\n/);
  return { level, text, details: [...rest.map((line) => line.trim()), ...details] };
}

export function abridged(names: readonly string[]): string {
  const distinct = [...new Set(names)];
  return distinct.length > 5
    ? `${distinct.slice(0, 4).join(", ")} and ${distinct.length - 4} more`
    : distinct.join(", ");
}
