type Level = "debug" | "info" | "warn";

/** The engine's levels, most verbose first. It treats any other word, such as JSON, as trace. */
const LEVELS = ["trace", "debug", "info", "warn", "error", "off"];

const threshold = LEVELS.indexOf((process.env.TF_LOG_PROVIDER || process.env.TF_LOG || "off").toLowerCase());

/** Adds a line to the engine's log, if the engine keeps lines of that level. */
export function log(level: Level, message: string): void {
  if (LEVELS.indexOf(level) < threshold) return;
  // The engine parses the line only if the timestamp has six fractional digits.
  const timestamp = new Date().toISOString().replace("Z", "000Z");
  const line = {
    "@level": level,
    "@message": message,
    "@module": "stackwright",
    "@timestamp": timestamp,
  };
  process.stderr.write(`${JSON.stringify(line)}\n`);
}
