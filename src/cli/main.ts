#!/usr/bin/env node
import { Command, InvalidArgumentError, Option } from "commander";
import { execEngine } from "../launch/exec.ts";
import { VERSION } from "../launch/package.ts";
import { messageOf, printable } from "./terminal.ts";

function parsePort(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65535) throw new InvalidArgumentError("Give a number from 0 to 65535.");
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
  .argument("<engine>", "tofu, terraform, or a path to either")
  .argument("[arguments...]", "the engine's own arguments")
  .passThroughOptions()
  .addHelpText("after", "\nExample:\n  stackwright exec -- tofu plan")
  .action(async (engine: string, args: string[]) => {
    process.exitCode = await execEngine(engine, args, process.env);
  });

program
  .command("sandbox")
  .description("serve an in-memory OpenStack API on loopback")
  .addOption(new Option("--port <port>", "port to listen on").argParser(parsePort).default(0, "any free port"))
  .action(async ({ port }: { port: number }) => {
    const { serveSandbox } = await import("./sandbox.ts");
    await serveSandbox(port);
  });

program
  .command("demo")
  .description("build an example network in the sandbox, then destroy it")
  .action(async () => {
    const { runDemo } = await import("./demo.ts");
    await runDemo();
  });

try {
  await program.parseAsync();
} catch (error) {
  console.error(`stackwright: ${printable(messageOf(error))}`);
  process.exitCode = 1;
}
