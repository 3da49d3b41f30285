import { resolve } from "node:path";
import { Command } from "commander";
import { PROVIDER } from "../engine-cli/context.ts";
import type { MirrorOptions, Offer } from "../mirror/index.ts";
import { nonEmpty } from "./arguments.ts";
import { table } from "./table.ts";
import { printable } from "./terminal.ts";

const OUTCOMES: Record<Offer["outcome"], string> = {
  added: "added",
  unchanged: "was there already",
  kept: "not added: another build has that version, and lock files may hold it",
};

const ADVICE = `Serve the folder over HTTPS, and put this in each ~/.tofurc or ~/.terraformrc:

provider_installation {
  network_mirror {
    url     = "https://YOUR-SERVER/PATH/"
    include = ["${PROVIDER}"]
  }
  direct {
    exclude = ["${PROVIDER}"]
  }
}

To move a lock file over, from upstream or from an earlier release, run: tofu init -upgrade
That upgrades the other providers too. To move only this one, or under an exact version, delete
its entry from .terraform.lock.hcl and run: tofu init`;

async function run({ out, ...options }: MirrorOptions & { out: string }): Promise<void> {
  const { writeMirror } = await import("../mirror/index.ts");
  const offers = await writeMirror(resolve(out), options);
  const rows = offers.map(({ version, release, platforms, outcome }) => [
    version,
    release,
    platforms.join(" "),
    OUTCOMES[outcome],
  ]);
  console.log(printable([...table([["VERSION", "RELEASE", "PLATFORMS", ""], ...rows]), "", ADVICE].join("\n")));
}

export function mirrorCommand(): Command {
  return new Command("mirror")
    .description("write a provider network mirror, from which a plain init installs Stackwright")
    .requiredOption("--out <folder>", "the mirror to write, or to add this release to", nonEmpty)
    .option("--also <version...>", "also serve a series, such as 3.0, or an exact version, such as 3.4.0")
    .option("--from <zip...>", "release zips that need no Node, in place of this command's provider")
    .addHelpText("after", "\nExample:\n  stackwright mirror --out /srv/mirror --also 3.0")
    .action(run);
}
