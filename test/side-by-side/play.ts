import { mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { startVitest } from "vitest/node";

interface PlayOptions {
  peer: string;
  sandbox?: boolean;
  title?: string;
  ours?: boolean;
}

/** Plays the scenarios of the files that match, with both providers. A failure sets the exit code. */
export async function play(recordings: string, filters: string[], { peer, sandbox, ours, title = "" }: PlayOptions) {
  const peerFolder = mkdtempSync(join(tmpdir(), "stackwright-peer-"));
  symlinkSync(resolve(peer), join(peerFolder, "terraform-provider-openstack"));
  if (sandbox) process.env.STACKWRIGHT_COMPARE_SANDBOX = "1";
  try {
    const vitest = await startVitest("test", filters, {
      mode: "compare",
      watch: false,
      reporters: ["verbose"],
      testNamePattern: `(${title}).* \\[(${ours ? "ours" : "peer|ours"})\\]$`,
      provide: { sideBySide: { peerFolder, recordings } },
    });
    await vitest.close();
  } finally {
    rmSync(peerFolder, { recursive: true });
  }
}
