// Installs the locked dependencies unless they are there. It is JavaScript because nothing can run TypeScript yet.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";

const read = (path) => (existsSync(path) ? JSON.parse(readFileSync(path, "utf8")) : {});
const isMissing = ([folder, { version, optional }]) =>
  folder !== "" && !optional && read(`${folder}/package.json`).version !== version;

if (Object.entries(read("package-lock.json").packages).some(isMissing)) {
  const args = ["install", "--no-save", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund"];
  // On Windows `npm` is a batch file, which cannot be started directly.
  process.exitCode = spawnSync(process.execPath, [process.env.npm_execpath, ...args], { stdio: "inherit" }).status ?? 1;
}
