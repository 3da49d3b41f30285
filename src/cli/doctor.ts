import { examine, type Finding, type Section } from "../doctor/index.ts";
import { contextFor } from "../engine-cli/choose-engine.ts";
import { oneLine, paint, type Style } from "./terminal.ts";

export interface DoctorOptions {
  cloud?: string;
  region?: string;
  engine?: string;
}

const STYLES: Record<Finding["level"], Style> = { ok: "green", note: "dim", warning: "yellow", problem: "red" };

function render({ title, findings }: Section, reword: (text: string) => string): string {
  const lines = findings.flatMap(({ level, text, details }) => [
    `  ${paint(STYLES[level], level.padEnd(7))}  ${oneLine(reword(text))}`,
    ...details.map((detail) => `             ${oneLine(reword(detail))}`),
  ]);
  return [paint("bold", oneLine(title)), ...lines].join("\n");
}

function verdict(problems: number, warnings: number): string {
  if (problems > 0) return `${problems} ${problems === 1 ? "problem" : "problems"} would stop a switch.`;
  return warnings > 0 ? "Found no problem, but read the warnings before you switch." : "Found no problem.";
}

/** A missing engine is no error here: only the state check needs one, and it reports that itself. */
function chooseEngine(named: string | undefined): string {
  try {
    return contextFor(process.cwd(), named, process.env).engine;
  } catch {
    return named ?? "tofu";
  }
}

/** Runs `stackwright doctor`, and returns its exit status. */
export async function doctor(options: DoctorOptions): Promise<number> {
  const { cloud, region } = options;
  const engine = chooseEngine(options.engine);
  const sections = await examine({ root: process.cwd(), env: process.env, engine, cloud, region });
  // These options reach the settings as provider arguments.
  const reword = (text: string): string =>
    text.replace(/the provider argument (cloud|region)\b/g, (same, name: "cloud" | "region") =>
      options[name] ? `--${name}` : same,
    );
  const count = (wanted: Finding["level"]): number =>
    sections.flatMap(({ findings }) => findings).filter(({ level }) => level === wanted).length;
  const report = [...sections.map((section) => render(section, reword)), verdict(count("problem"), count("warning"))];
  console.log(report.join("\n\n"));
  return count("problem") > 0 ? 1 : 0;
}
