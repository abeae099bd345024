// Runs generated programs in node, and in `vm` plainly, under stress and with each instrument. All must print the same,
// and count the same with the compiler as without.
// Usage: node compare.js PATH_TO_VM [--first SEED] [--batches N | --minutes N]
const { spawnSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { parseArgs } = require("node:util");

/** A batch has one file from each generator, with this many programs. */
const GENERATORS = [
  { name: "semantics", programs: 50, ...require("./semantics.js") },
  { name: "hot", programs: 12, ...require("./hot.js") },
  { name: "allocation", programs: 4, ...require("./allocation.js") },
];

const INSTRUMENTS = [
  "--profile --sample-interval 100us",
  "--hotness counters.json",
  "--coverage lcov.info",
  "--trace trace.json --trace-include samples,calls,gc,memory,compile",
  "--heap-snapshot end.heapsnapshot",
  "--track-allocations --heap-snapshot end.heaptimeline",
  "--heap-profile allocations.heapprofile",
];

const { values, positionals } = parseArgs({
  options: { first: { type: "string" }, batches: { type: "string" }, minutes: { type: "string" } },
  allowPositionals: true,
});
const vm = path.resolve(positionals[0]);
const folder = fs.mkdtempSync(path.join(os.tmpdir(), "pellucid-"));

/** @param {string} command @param {string[]} args @returns {string[]} */
function linesOf(command, args) {
  const limits = { timeout: 600_000, maxBuffer: 1 << 28 };
  const { status, signal, stdout, stderr } = spawnSync(command, args, { cwd: folder, encoding: "utf8", ...limits });
  const ending = status === 0 ? [] : [`ended by ${signal ?? status}: ${stderr.slice(0, 400)}`];
  return [...stdout.split("\n").filter(Boolean), ...ending];
}

/** The calls, loops and exact cost of each function. @param {string} file @param {string[]} options @returns {string} */
function countsOf(file, options) {
  const counters = path.join(folder, "counts.json");
  linesOf(vm, ["run", ...options, "--hotness", counters, file]);
  return JSON.stringify(JSON.parse(fs.readFileSync(counters, "utf8")).functions);
}

/**
 * Prints the first difference under each set of options, and gives how many sets differ. The file stays if any does.
 * @param {(typeof GENERATORS)[number]} generator @param {number} batch @returns {number}
 */
function compare({ name, programs, PRELUDE, program }, batch) {
  const seeds = Array.from({ length: programs }, (_, index) => batch * programs + index);
  const file = path.join(folder, `${name}-${batch}.js`);
  fs.writeFileSync(file, PRELUDE + seeds.map(program).join(""));
  const expected = linesOf(process.execPath, [file]);
  if (expected.length !== programs || !seeds.every((seed, index) => expected[index].startsWith(`${seed} `))) {
    throw new Error(`node did not finish ${file}: ${expected.at(-1)}`);
  }
  const stress = `--gc-stress=${batch}`;
  const [instrument, compilers] = [INSTRUMENTS[batch % INSTRUMENTS.length], [0, 1, 2 + batch].map((seed) => `--jit-stress=${seed}`)];
  const conditions = ["", "--no-jit", stress, ...INSTRUMENTS, ...compilers, `${stress} ${instrument}`];
  conditions.push(`${stress} ${compilers[batch % 3]}`, `${instrument} ${compilers[1 + (batch % 2)]}`);
  const differing = conditions.filter((options) => {
    const actual = linesOf(vm, ["run", ...options.split(" ").filter(Boolean), file]);
    const line = [...expected, undefined].findIndex((text, index) => text !== actual[index]);
    if (line >= 0) console.log(`vm run ${options} ${file}\n  node: ${expected[line]}\n  vm:   ${actual[line]}`);
    return line >= 0;
  });
  const interpreted = countsOf(file, ["--no-jit"]);
  for (const options of [[], ...compilers.map((compiler) => [compiler])].filter((it) => countsOf(file, it) !== interpreted)) {
    console.log(`vm run ${options} ${file}\n  the counts or the exact cost differ from those of --no-jit`);
    differing.push(options.join());
  }
  if (differing.length === 0) fs.rmSync(file);
  return differing.length;
}

const first = Number(values.first ?? 0);
const deadline = Date.now() + Number(values.minutes ?? Infinity) * 60_000;
const end = first + Number(values.batches ?? (values.minutes ? Infinity : 1));
let [batch, differences] = [first, 0];
for (; batch < end && Date.now() < deadline; batch++) {
  for (const generator of GENERATORS) differences += compare(generator, batch);
}
const counts = GENERATORS.map(({ name, programs }) => `${(batch - first) * programs} ${name} programs`);
console.log(`${counts.join(", ")}, ${differences} differences`);
if (differences === 0) fs.rmSync(folder, { recursive: true });
process.exitCode = differences === 0 && batch > first ? 0 : 1;
