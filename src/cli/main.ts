#!/usr/bin/env node
import { Command, InvalidArgumentError, Option } from "commander";
import { execCommand, execUnitEngine } from "../engine-cli/exec.ts";
import { VERSION } from "../engine-cli/package.ts";
import { capitalizeVariables } from "../engine-cli/platform.ts";
import { adoptCommand } from "./adopt.ts";
import { nonEmpty } from "./arguments.ts";
import { auditCommand } from "./audit.ts";
import type { ConvergeOptions } from "./converge.ts";
import type { DoctorOptions } from "./doctor.ts";
import { addEngineCommand, launcherOf } from "./engine-command.ts";
import type { InstallOptions, UninstallOptions } from "./install.ts";
import { mirrorCommand } from "./mirror.ts";
import { preflightCommand } from "./preflight.ts";
import { recoverCommand } from "./recover.ts";
import type { SandboxCommandOptions } from "./sandbox.ts";
import type { SeedOptions } from "./seed.ts";
import { messageOf, printable } from "./terminal.ts";

function parsePort(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65535) throw new InvalidArgumentError("Give a number from 0 to 65535.");
  return Number(text);
}

function parseCount(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError("Give a whole number above 0.");
  return Number(text);
}

const program = new Command("stackwright")
  .description("OpenStack infrastructure as code")
  .version(VERSION)
  .enablePositionalOptions()
  .showHelpAfterError();

program
  .command("exec")
  .description("run OpenTofu or Terraform with Stackwright as its OpenStack provider")
  .usage("-- <engine> [arguments...]")
  .argument("<engine>", "tofu, terraform or terragrunt, or a path to one")
  .argument("[arguments...]", "the engine's own arguments")
  .passThroughOptions()
  .addHelpText("after", "\nExample:\n  stackwright exec -- tofu plan")
  .action(async (engine: string, args: string[]) => {
    process.exitCode = await execCommand(engine, args, process.env, launcherOf("unit-engine"));
  });

// What `tofu` and `terraform` stand for under `exec -- terragrunt`.
addEngineCommand(program, "unit-engine", execUnitEngine);

program
  .command("install")
  .description("make plain tofu and terraform use Stackwright in this folder")
  .option("--engine <program>", "the engine to check with: tofu, terraform, or a path to either", nonEmpty)
  .option("--from <file>", "another build of the provider: a release zip or an executable", nonEmpty)
  .option("--allow-downgrade", "pin the folder to this release although it has a later one")
  .addOption(new Option("--frozen", "fail unless the folder is pinned to this release").conflicts("allowDowngrade"))
  .action(async (options: InstallOptions) => {
    const { runInstall } = await import("./install.ts");
    await runInstall(options);
  });

program
  .command("uninstall")
  .description("put this folder back as it was before install")
  .option("--engine <program>", "the engine to read the state with", nonEmpty)
  .option("-y, --yes", "go on even if upstream would refuse or replace something")
  .action(async (options: UninstallOptions) => {
    const { runUninstall } = await import("./install.ts");
    process.exitCode = await runUninstall(options);
  });

program
  .command("converge")
  .description("make the cloud match a TypeScript stack file, with no state file")
  .argument("<file>", "a file whose default export declares the objects")
  .option("-y, --yes", "apply without asking")
  .addOption(new Option("--check", "write nothing; exit 2 if anything would change").conflicts("yes"))
  .option("--destroy", "delete the objects that carry the stack's mark")
  .addOption(new Option("--roll", "replace the outdated servers, one at a time").conflicts("destroy"))
  .option("--max-unavailable <count>", "with --roll, how many servers may be down at once", parseCount)
  .option("--delete-data", "also delete the undeclared objects that hold data")
  .addOption(new Option("--adopt", "mark the declared objects that no stack has marked").conflicts("destroy"))
  .addOption(
    new Option("--adopt-from <name>", 'as --adopt, and take those with the stack\'s former name, or "unnamed"')
      .argParser(nonEmpty)
      .conflicts("destroy"),
  )
  .option("--no-lock", "write without the stack's lock")
  .option("--no-preflight", "try the writes even if they do not fit the quotas")
  .option("--json", "print only a JSON report on standard output")
  .option("--cloud <name>", "an entry of clouds.yaml, in place of OS_CLOUD", nonEmpty)
  .option("--region <name>", "a region, in place of OS_REGION_NAME", nonEmpty)
  .addHelpText("after", "\nExample:\n  stackwright converge stack.ts --check")
  .action(async (file: string, options: ConvergeOptions) => {
    const { converge } = await import("./converge.ts");
    process.exitCode = await converge(file, options);
  });

program.addCommand(adoptCommand().copyInheritedSettings(program));
program.addCommand(auditCommand().copyInheritedSettings(program));

program.addCommand(mirrorCommand().copyInheritedSettings(program));
program.addCommand(preflightCommand().copyInheritedSettings(program));
program.addCommand(recoverCommand().copyInheritedSettings(program));

program
  .command("doctor")
  .description("check the login, the cloud and this folder before a switch; it changes nothing")
  .option("--cloud <name>", "an entry of clouds.yaml, in place of OS_CLOUD and the provider blocks", nonEmpty)
  .option("--region <name>", "a region, in place of OS_REGION_NAME", nonEmpty)
  .option("--engine <engine>", "tofu, terraform, or a path to either, to read the state", nonEmpty)
  .action(async (options: DoctorOptions) => {
    const { doctor } = await import("./doctor.ts");
    process.exitCode = await doctor(options);
  });

program
  .command("sandbox")
  .description("serve an in-memory OpenStack API on loopback, or run a command against one")
  .usage("[options] [-- <command> [arguments...]]")
  .argument("[command...]", "runs with the sandbox's credentials, and with Stackwright as the OpenStack provider")
  .addOption(new Option("--port <port>", "port to listen on").argParser(parsePort).default(0, "any free port"))
  .option("--seed <file>", "a YAML file of the flavors, images, networks and quotas to start with", nonEmpty)
  .option("--state <file>", "keep the sandbox's objects in this file from one run to the next", nonEmpty)
  .option("--json", "print the credentials as one line of JSON")
  .option("--allow-engine-state", "let the engine use a remote backend, or a state that no sandbox wrote")
  .passThroughOptions()
  .addHelpText("after", "\nExample:\n  stackwright sandbox --seed cloud.yaml -- tofu test")
  .action(async (command: string[], options: SandboxCommandOptions) => {
    const { sandboxCommand } = await import("./sandbox.ts");
    process.exitCode = await sandboxCommand(command, options);
  });

// What `tofu` and `terraform` stand for under `sandbox -- COMMAND`.
addEngineCommand(program, "sandbox-engine", async (engine, args, env) => {
  const { execSandboxEngine } = await import("../engine-cli/sandbox-engine.ts");
  return execSandboxEngine(engine, args, env);
});

program
  .command("seed")
  .description("write a seed file for the sandbox from a real cloud; it changes nothing")
  .option("--out <file>", "a new file to write, in place of standard output", nonEmpty)
  .option("--cloud <name>", "an entry of clouds.yaml, in place of OS_CLOUD", nonEmpty)
  .option("--region <name>", "a region, in place of OS_REGION_NAME", nonEmpty)
  .action(async (options: SeedOptions) => {
    const { seedCommand } = await import("./seed.ts");
    await seedCommand(options);
  });

program
  .command("demo")
  .description("build an example server in the sandbox, then destroy it")
  .action(async () => {
    const { runDemo } = await import("./demo.ts");
    await runDemo();
  });

capitalizeVariables();
try {
  await program.parseAsync();
} catch (error) {
  console.error(`stackwright: ${printable(messageOf(error))}`);
  process.exitCode = 1;
}
