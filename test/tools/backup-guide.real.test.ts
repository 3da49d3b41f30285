// Follows docs/guides/backups.md. Only the volume's name differs, since the project is shared.
import { readFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { setUp } from "../support/real.ts";
import { engineHasActions, Workspace } from "../support/workspace.ts";

const guide = readFileSync(new URL("../../docs/guides/backups.md", import.meta.url), "utf8");
const fenced = (language) =>
  [...guide.matchAll(new RegExp(`\`\`\`${language}\\n(.*?)\`\`\``, "gs"))].map(([, text]) => text);
const [start, withAction, withResource] = fenced("terraform");
const [grow, invoke, growWithTofu, keep] = fenced("sh").map((line) => line.trim().split(" ").slice(1));

async function follow(context, recipe) {
  const { cloud, name } = await setUp(context, ["volume", "volume:3.43"]);
  const cinder = cloud.http("volume");
  const workspace = new Workspace(cloud.env());
  const write = (text) => workspace.write("main.tf", text.replace(/(name = )"data"/g, `$1"${name}"`));
  const run = async (args) => {
    const { stderr } = await workspace.engine(...args, ...(args[0] === "apply" ? ["-auto-approve"] : []));
    expect(stderr).toBe("");
  };
  write(start);
  await run(["apply"]);
  const { id } = workspace.instances()[0].attributes;
  const backups = async () => (await cinder.get(`backups/detail?volume_id=${id}&sort=created_at:asc`)).backups;
  onTestFinished(async () => {
    await workspace.destroy();
    for (const backup of await backups()) await cinder.delete(`backups/${backup.id}`);
  });
  const configuration = start.split("resource ")[0] + recipe;
  write(configuration);
  /** Runs the command while Cinder refuses the backup. */
  const refused = async (args) => {
    write(configuration.replace("force ", `description = "${"x".repeat(300)}"\nforce `));
    expect((await workspace.engine(...args, "-auto-approve")).stderr).toContain("400");
    write(configuration);
  };
  // A backup has the size that the volume had, which shows that it came before the change.
  const sizes = async () => ({
    volume: (await cinder.get(`volumes/${id}`)).volume.size,
    backups: (await backups()).map(({ size, status }) => (status === "available" ? size : status)).sort(),
  });
  return { run, refused, sizes };
}

test("with an action, each update is backed up first", async (context) => {
  if (!(await engineHasActions())) context.skip("needs Terraform 1.14, since OpenTofu has no actions");
  const { run, refused, sizes } = await follow(context, withAction);
  await refused(grow);
  expect(await sizes()).toEqual({ volume: 1, backups: [] });
  await run(grow);
  expect(await sizes()).toEqual({ volume: 2, backups: [1] });
  await run(grow);
  expect(await sizes()).toEqual({ volume: 2, backups: [1] });
  await run(invoke);
  expect(await sizes()).toEqual({ volume: 2, backups: [1, 2] });
});

test("with a resource, the latest backup is kept, and one that left the state", async (context) => {
  const { run, refused, sizes } = await follow(context, withResource);
  await run(growWithTofu);
  expect(await sizes()).toEqual({ volume: 2, backups: [1] });
  await refused(["apply", "-var", "size=3"]);
  expect(await sizes()).toEqual({ volume: 2, backups: [1] });
  await run(["apply", "-var", "size=3"]);
  expect(await sizes()).toEqual({ volume: 3, backups: [2] });
  await run(keep);
  await run(["apply", "-var", "size=4"]);
  expect(await sizes()).toEqual({ volume: 4, backups: [2, 3] });
});
