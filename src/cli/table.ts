import { oneLine } from "./terminal.ts";

/** A longer cell pushes only its own line out. */
const WIDEST = 60;

/** The lines of a table whose columns line up. */
export function table(rows: readonly (readonly string[])[]): string[] {
  const cells = rows.map((row) => row.map(oneLine));
  const widths = (cells[0] ?? []).map((_, column) =>
    cells.reduce((widest, row) => Math.min(Math.max(widest, row[column]?.length ?? 0), WIDEST), 0),
  );
  return cells.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join("  ")
      .trimEnd(),
  );
}
