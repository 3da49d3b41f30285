import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buildPackage } from "../../scripts/build-package.ts";
import { buildProvider } from "../../scripts/build-provider.ts";

export default async function setup({ provide }) {
  const folder = await mkdtemp(join(tmpdir(), "stand-in-"));
  await Promise.all([buildProvider(), buildPackage(), buildProvider(folder, "test/teams/stand-in.ts")]);
  provide("standIn", join(folder, "terraform-provider-openstack"));
  return () => rm(folder, { recursive: true });
}
