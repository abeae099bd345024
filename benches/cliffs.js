// Compares the small operations of `operations.js` with `node --jitless`, and fails if any is much slower.
// Usage: node cliffs.js VM [FILTER].
"use strict";

const { execFileSync } = require("node:child_process");
const path = require("node:path");

const [vm, filter = ""] = process.argv.slice(2);
const [WORST_RATIO, TURNS] = [1.5, 8];
const script = path.join(__dirname, "operations.js");
const commands = [[vm], [process.execPath, "--jitless", "--no-expose-wasm"]];

const least = commands.map(() => Object.create(null));
const [ours, theirs] = least;
for (let turn = 0; turn < TURNS; turn++) {
  // Other work on the machine only ever adds time, so both engines get more turns at what is still in doubt.
  const doubtful = Object.keys(ours).filter((name) => ours[name] / theirs[name] > 0.8 * WORST_RATIO);
  const chosen = turn < 2 ? filter : `^(${doubtful.map((name) => name.replace(/\W/g, "\\$&")).join("|")})$`;
  commands.forEach(([program, ...flags], engine) => {
    const times = JSON.parse(execFileSync(program, [...flags, script, chosen], { encoding: "utf8" }));
    for (const [name, time] of Object.entries(times)) least[engine][name] = Math.min(time, least[engine][name] ?? time);
  });
}

const rows = Object.keys(ours).map((name) => ({ name, ratio: ours[name] / theirs[name] }));
rows.sort((a, b) => a.ratio - b.ratio);
console.log(" ratio  ours, ns  node, ns");
for (const { name, ratio } of rows) {
  console.log(ratio.toFixed(2).padStart(6), ...[ours, theirs].map((times) => times[name].toFixed(0).padStart(9)), "", name);
}
const cliffs = rows.filter(({ ratio }) => ratio > WORST_RATIO);
const mean = Math.exp(rows.reduce((sum, { ratio }) => sum + Math.log(ratio), 0) / rows.length);
console.log(`The geometric mean is ${mean.toFixed(2)}. ${cliffs.length} of ${rows.length} are above ${WORST_RATIO}.`);
process.exitCode = cliffs.length > 0 ? 1 : 0;
