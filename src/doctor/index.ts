import type { EngineContext } from "../engine-cli/context.ts";
import { providerBlock } from "../provider/provider-block.ts";
import { finding, type Section } from "./findings.ts";
import { inspectConfiguration, inspectState } from "./folder.ts";
import { checkTarget } from "./login.ts";
import { inspectRelease } from "./release.ts";
import { switchEffects } from "./switch-effects.ts";
import { findTargets, plainTarget } from "./targets.ts";
import { checkTypes } from "./types.ts";
import { engineFolder } from "./unit.ts";

export type { Finding, Section } from "./findings.ts";

export interface Examination extends EngineContext {
  /** Checked in place of the folder's provider blocks. */
  cloud?: string | undefined;
  region?: string | undefined;
  /** The time for a login, and again for its services. The state gets three times as much. */
  limitMs?: number | undefined;
}

/** Makes every check that it can, whichever others fail. It only reads. */
export async function examine({ cloud, region, limitMs = 10_000, ...folder }: Examination): Promise<Section[]> {
  const { fields } = providerBlock;
  const unit = engineFolder(folder.root);
  const working = { ...folder, root: unit.root };
  const configuration = inspectConfiguration(working);
  const state = inspectState(working, configuration.exists, limitMs * 3);
  const declared = findTargets(configuration.declarations, fields);
  const targets = cloud ? [plainTarget({ cloud })] : declared;
  const usage = state.then(({ items }) => {
    const stored = items.map(({ type }) => type);
    const types = [...new Set([...configuration.declarations.map(({ type }) => type), ...stored])];
    // With several logins, an object may belong to another.
    return { types, live: declared.length === 1 ? stored : [] };
  });

  const clouds = await Promise.all(
    targets.map(async (target): Promise<Section> => {
      const unknown = target.unknown.filter((name) => !(region && name === "region"));
      const chosen = { ...target, unknown, args: { ...target.args, ...(region && { region }) } };
      const findings = await checkTarget(chosen, usage, { env: folder.env, cwd: unit.root }, limitMs);
      if (cloud && declared.some(({ label }) => label)) {
        findings.unshift(finding("note", "With --cloud, this folder's provider blocks are not used."));
      }
      return { title: target.label ? `The cloud of ${target.label}` : "The cloud", findings };
    }),
  );
  const { items: instances, findings: ofState } = await state;
  const types = checkTypes(configuration, instances, fields);
  // A configuration that cannot be read has been reported already.
  const release = configuration.findings[0]?.level === "problem" ? [] : inspectRelease(folder);
  const findings = [
    ...release,
    ...unit.findings,
    ...configuration.findings,
    ...ofState,
    ...types,
    ...switchEffects(configuration.declarations),
  ];
  return [...clouds, { title: "This folder", findings }];
}
