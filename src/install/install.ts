// Makes plain `tofu` and `terraform` use Stackwright in one root module:
// 1. Choose a version that every constraint allows, and refuse settings under which the engine would ignore us.
// 2. Copy the provider into the folder, and record what `uninstall` needs.
// 3. Put a launcher for it in the local mirror, the lock file and `.terraform`, and write the guard and the pin.
// 4. Check with the engine that a fresh `init` gets Stackwright. If anything fails, undo every change.
import { existsSync } from "node:fs";
import { basename, join, relative } from "node:path";
import { type Configuration, PIN_FILE, readConfiguration } from "../engine-cli/configuration-files.ts";
import {
  dataFolder,
  type EngineContext,
  isTerraform,
  PROVIDER,
  TERRAFORM_HOST,
  TOFU_HOST,
} from "../engine-cli/context.ts";
import { LOCK_FILE, readLockFile } from "../engine-cli/lock-file.ts";
import { IS_WINDOWS } from "../engine-cli/platform.ts";
import { runEngine } from "../engine-cli/run-engine.ts";
import { isInCache, isUnit } from "../engine-cli/terragrunt.ts";
import { Changes, namesIn } from "./changes.ts";
import { hasHash, NEW_LOCK_FILE, openstackEntries, withOriginalEntries, withPackage } from "./edit-lock-file.ts";
import { placeGuard } from "./guard.ts";
import { placeLauncher } from "./installed-packages.ts";
import { LAUNCHER_HASH, launcherPackages, localLauncher, ourFilesIn } from "./launcher.ts";
import { foldersDownTo, GUARD, MIRROR, mirrorFolder, PROGRAM_FOLDER, RECORD, UPSTREAM_BACKUP } from "./layout.ts";
import { placePin } from "./pin.ts";
import { copyProgram, providerCommand, readProgram } from "./program.ts";
import { hashesOf, type InstallRecord, readRecord } from "./record.ts";
import { checkMove, type ReleaseOptions, releaseOf } from "./release.ts";
import { checkSettings, isReady, verifyFreshInit } from "./verify.ts";
import { chooseVersion } from "./version.ts";

export interface Installation {
  readonly release: string;
  /** The release that the folder was pinned to before. */
  readonly earlierRelease: string | undefined;
  /** The version under which the engine installs Stackwright. */
  readonly version: string;
  /** What was done, by path. */
  readonly changed: Map<string, string>;
  /** The engine's name and version. */
  readonly engine: string;
  /** Whether the folder needs no `init`. */
  readonly ready: boolean;
}

const hostOf = (address: string): string => address.slice(0, -PROVIDER.length - 1).toLowerCase();

function readRoot({ root, engine, env }: EngineContext, isInstalled: boolean): Configuration {
  const configuration = readConfiguration(root, engine, env);
  const { files, sources, missingModules } = configuration;
  if (isInCache(root) || (isUnit(root) && files.length === 0))
    throw new Error(
      "Terragrunt runs this unit in a copy of its source. Use `stackwright exec -- terragrunt`, or a mirror.",
    );
  if (files.length === 0) throw new Error(`${root} has no configuration files. Run this in a root module.`);
  if (missingModules.length > 0 && !isInstalled) {
    throw new Error(
      `The version constraints of ${missingModules.join(", ")} are not known yet. Run \`${basename(engine)} get\` first.`,
    );
  }
  if (sources.length > 0) return configuration;
  if (missingModules.length > 0) return { ...configuration, sources: [PROVIDER] };
  throw new Error(`No module here has source = "${PROVIDER}" in its required_providers.`);
}

/** What `uninstall` goes back to. */
function restorePoint(
  root: string,
  earlier: InstallRecord | undefined,
  lock: string | null,
  hosts: string[],
): Pick<InstallRecord, "emptyFolders" | "lockFile"> {
  if (!earlier) {
    const folders = new Set(hosts.flatMap((host) => foldersDownTo(mirrorFolder(host))));
    const emptyFolders = [...folders].filter(
      (path) => existsSync(join(root, path)) && namesIn(join(root, path)).length === 0,
    );
    return { emptyFolders, lockFile: lock };
  }
  // If upstream has been locked again since, that is the entry to go back to.
  const relocked = openstackEntries(lock ?? "").some((entry) => !hasHash(entry, hashesOf(earlier)));
  const lockFile = relocked ? withOriginalEntries(lock, earlier.lockFile, hashesOf(earlier)) : earlier.lockFile;
  return { emptyFolders: earlier.emptyFolders, lockFile };
}

/** Leaves only our packages in a host's mirror, so that `init -upgrade` has no other choice. */
function fillMirror(
  changes: Changes,
  root: string,
  host: string,
  packages: Map<string, Uint8Array>,
  earlierVersion: string | undefined,
): string | undefined {
  const folder = join(root, mirrorFolder(host));
  const ours = ourFilesIn(folder, earlierVersion);
  const theirs = namesIn(folder).filter((name) => !ours.includes(name));
  for (const name of theirs) changes.move(join(folder, name), join(root, UPSTREAM_BACKUP, host, name));
  for (const name of ours) if (!packages.has(name)) changes.remove(join(folder, name));
  const written = [...packages].filter(([name, content]) => changes.write(join(folder, name), content));
  if (theirs.length > 0) return `wrote the launcher, and moved what was there to ${UPSTREAM_BACKUP}`;
  return written.length > 0 ? "wrote the launcher" : undefined;
}

/** `from` names another build of the provider. */
export async function install(
  context: EngineContext,
  from?: string,
  options: ReleaseOptions = {},
): Promise<Installation> {
  const { root, engine, env } = context;
  const earlier = readRecord(root);
  const configuration = readRoot(context, earlier !== undefined);
  const lock = readLockFile(root);
  const locked = openstackEntries(lock ?? "");
  const ownHost = isTerraform(engine) ? TERRAFORM_HOST : TOFU_HOST;
  const required = configuration.sources.map((source) => hostOf(source) || ownHost);
  const lockedHosts = locked.length > 0 ? locked.map(({ address }) => hostOf(address)) : required;
  const addresses = [...new Set(lockedHosts)].map((host) => `${host}/${PROVIDER}`);
  const hosts = [...new Set([TOFU_HOST, TERRAFORM_HOST, ...required, ...lockedHosts])];

  // In a fresh clone the modules may be missing, so the committed version is kept.
  const version =
    earlier && configuration.missingModules.length > 0
      ? earlier.version
      : chooseVersion(configuration.constraints, locked[0]?.version ?? earlier?.version);
  checkSettings(context, configuration, version);
  const program = readProgram(from);
  const about = JSON.parse(
    await runEngine({ ...context, env: { ...env, CHECKPOINT_DISABLE: "1" } }, ["version", "-json"]),
  );

  const launcher = await localLauncher(env);
  const packages = launcherPackages(version, about.platform, launcher);
  const windowsHashes = IS_WINDOWS
    ? { ...earlier?.windowsHashes, [about.platform]: launcher.hash }
    : earlier?.windowsHashes;
  const hashes = { hash: LAUNCHER_HASH, windowsHashes };

  return Changes.allOrNone(async (changes, signal) => {
    const changed = new Map<string, string>();
    const note = (path: string, what: string | false | undefined): void => {
      if (what) changed.set(path, what);
    };
    note(PROGRAM_FOLDER, copyProgram(changes, root, program) && "copied the provider");
    const release = releaseOf(providerCommand(join(root, PROGRAM_FOLDER)), env);
    if (!release) throw new Error(`${from ?? "The provider"} does not run here, or is no Stackwright from 0.2.0 on.`);
    checkMove(earlier?.release, release, options);
    // The record comes before any change to the user's files, so that even a killed run can be uninstalled.
    const record = `${JSON.stringify({ release, version, ...hashes, ...restorePoint(root, earlier, lock, hosts) }, null, 2)}\n`;
    const isSame = earlier && JSON.stringify(earlier) === JSON.stringify(JSON.parse(record));
    note(RECORD, !isSame && changes.write(join(root, RECORD), record) && "recorded the release and the way back");
    for (const host of hosts) note(join(MIRROR, host), fillMirror(changes, root, host, packages, earlier?.version));
    const relocked = withPackage(lock ?? NEW_LOCK_FILE, addresses, version, hashesOf(hashes));
    note(LOCK_FILE, changes.write(join(root, LOCK_FILE), relocked) && `locked the launcher as ${version}`);
    note(GUARD, placeGuard(changes, root) && "stops a plan if init locks upstream again");
    note(PIN_FILE, placePin(changes, root, configuration, release) && `pinned Stackwright ${release}`);
    const placed = placeLauncher(
      changes,
      context,
      launcher,
      addresses.map((address) => join(address, version, about.platform)),
    );
    note(relative(root, dataFolder(root, env)), placed && "installed the launcher");

    await verifyFreshInit(context, configuration, launcher, signal);
    return {
      release,
      earlierRelease: earlier?.release,
      version,
      changed,
      engine: `${basename(engine)} ${about.terraform_version}`,
      ready: await isReady(context, signal),
    };
  });
}
