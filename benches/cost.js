// Compares the exact cost with the interpreter's CPU time, over the pairs of `regressions.js`.
// Usage: node cost.js VM [TIMED_VM] [FILTER]. The second binary, if given, is the one whose time is taken.
"use strict";

const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");

const [vm, timedVm = vm, filter = ""] = process.argv.slice(2);
const script = path.join(__dirname, "regressions.js");
const folder = fs.mkdtempSync(path.join(os.tmpdir(), "cost-"));
/** Each version runs for about this cost, and its least time of so many runs counts. */
const [TARGET_COST, TIMED_RUNS] = [6e7, 9];

function cost(...args) {
  const file = path.join(folder, "counters.json");
  execFileSync(vm, ["run", "--hotness", file, script, ...args], { stdio: "ignore" });
  return JSON.parse(fs.readFileSync(file, "utf8")).functions.reduce((sum, row) => sum + (row.cost ?? 0), 0);
}

function nanoseconds(...args) {
  const report = path.join(folder, "report.js");
  fs.writeFileSync(report, "process.on('exit', () => console.log(JSON.stringify(process.cpuUsage())))");
  const run = () => JSON.parse(execFileSync(timedVm, ["--no-jit", "-r", report, script, ...args], { encoding: "utf8" }));
  return 1000 * Math.min(...Array.from({ length: TIMED_RUNS }, run).map(({ user, system }) => user + system));
}

/** The cost and the time of one round, without those of starting. */
function measure(name, version) {
  // The engine reuses what it has compiled from the third round on.
  const each = (cost(name, version, "5") - cost(name, version, "3")) / 2;
  const rounds = Math.ceil(TARGET_COST / each);
  const time = (nanoseconds(name, version, `${rounds + 3}`) - nanoseconds(name, version, "3")) / rounds;
  return { cost: each, time };
}

const names = execFileSync(vm, [script], { encoding: "utf8" }).trim().split("\n");
const errors = [];
console.log("ns per unit      slowdown by\nbefore after     cost     time");
for (const name of names.filter((name) => new RegExp(filter).test(name))) {
  const [before, after] = [measure(name, "before"), measure(name, "after")];
  const [byCost, byTime] = [after.cost / before.cost, after.time / before.time];
  errors.push(Math.max(byCost / byTime, byTime / byCost));
  const prices = [before, after].map(({ time, cost }) => (time / cost).toFixed(2).padStart(5));
  console.log("", ...prices, ...[byCost, byTime].map((it) => it.toFixed(1).padStart(8)), errors.at(-1) > 2 ? "!" : " ", name);
}
fs.rmSync(folder, { recursive: true });
errors.sort((a, b) => a - b);
const [median, worst] = [errors[errors.length >> 1], errors.at(-1)];
console.log(`The two ratios differ by ${median.toFixed(2)}x at the median, and ${worst.toFixed(2)}x at most.`);
process.exitCode = worst > 2 ? 1 : 0;
