// Preloaded into a provider. Unlike VmHWM, `resourceUsage` can report the peak of the engine that started it.
const { appendFileSync, readFileSync } = require("node:fs");

process.on("exit", () => {
  const [, kilobytes] = readFileSync("/proc/self/status", "utf8").match(/VmHWM:\s*(\d+)/);
  appendFileSync(process.env.BENCH_PEAKS, `${kilobytes}\n`);
});
