// A hidden command that another program, such as Terragrunt, runs in place of `tofu` or `terraform`.
import type { Command } from "commander";

type Run = (engine: string, args: string[], env: NodeJS.ProcessEnv) => Promise<number>;

export function addEngineCommand(program: Command, name: string, run: Run): void {
  program
    .command(name, { hidden: true })
    .argument("<engine>")
    .argument("[arguments...]")
    .passThroughOptions()
    .action(async (engine: string, args: string[]) => {
      process.exitCode = await run(engine, args, process.env);
    });
}

/** The command line that starts it. */
export const launcherOf = (name: string): string[] => [process.execPath, ...process.argv.slice(1, 2), name];
