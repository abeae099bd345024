// Runs generated programs in `vm` and in node, and prints the seeds on which they differ.
// Usage: node compare.js PATH_TO_VM FIRST_SEED COUNT [OPTIONS FOR vm run]...
const { spawnSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { PRELUDE, program } = require("./generate.js");

const BATCH = 50;
const [vm, first, count, ...options] = process.argv.slice(2);
const folder = fs.mkdtempSync(path.join(os.tmpdir(), "pellucid-"));

/** @param {string} command @param {string[]} args @returns {string[]} */
function linesOf(command, args) {
  const { status, stdout, stderr } = spawnSync(command, args, { cwd: folder, encoding: "utf8", timeout: 60_000, maxBuffer: 1 << 28 });
  return [...stdout.split("\n").filter(Boolean), ...(status === 0 ? [] : [`status ${status}: ${stderr.slice(-400)}`])];
}

let differences = 0;
for (let start = Number(first), end = start + Number(count); start < end; start += BATCH) {
  const seeds = Array.from({ length: Math.min(BATCH, end - start) }, (_, index) => start + index);
  const file = path.join(folder, `from-${start}.js`);
  fs.writeFileSync(file, PRELUDE + seeds.map(program).join(""));
  const [expected, actual] = [linesOf(process.execPath, [file]), linesOf(path.resolve(vm), ["run", ...options, file])];
  const wrong = seeds.filter((seed, index) => !expected[index]?.startsWith(`${seed} `) || expected[index] !== actual[index]);
  if (actual.length > seeds.length) wrong.push(start + seeds.length);
  for (const seed of wrong.slice(0, 3)) console.log(`${file}\n  node: ${expected[seed - start]}\n  vm:   ${actual[seed - start]}`);
  differences += wrong.length;
  if (wrong.length === 0) fs.rmSync(file);
}
console.log(`${count} programs, ${differences} differences`);
if (differences === 0) fs.rmSync(folder, { recursive: true });
process.exitCode = differences === 0 ? 0 : 1;
