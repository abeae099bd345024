// Measures the longest pause while the small objects of a large heap are being replaced.
// Usage: vm run benches/pauses.js [random|oldest|mixed] [MiB]. node runs it too, with --max-old-space-size=8192.
const [order = 'random', mebibytes = 1536] = process.argv.slice(2);

const ROW_LENGTH = 4096;
const REPLACEMENTS_PER_BATCH = 256;
// Each record is replaced this many times on average, which takes a few major collections.
const TURNOVERS = 3;

let seed = 1;
const random = (limit) => ((seed = (Math.imul(seed, 1103515245) + 12345) | 0) >>> 4) % limit;

const uniform = (id) => ({ id, name: `record ${id}`, position: { x: id, y: 0 }, tags: [id, 1] });
// Records of many sizes, which do not fit the gaps that the dead ones leave.
const mixed = (id) => ({ id, name: `record ${id}`, tags: new Array(random(random(16) ? 8 : 100)).fill(id) });
const makeRecord = order === 'mixed' ? mixed : uniform;

// The size in Pellucid, so that every engine keeps the same number of records.
const RECORD_BYTES = order === 'mixed' ? 170 : 176;
const rowCount = Math.ceil((mebibytes * 2 ** 20) / RECORD_BYTES / ROW_LENGTH);
const count = rowCount * ROW_LENGTH;

const pauses = [];
let last = performance.now();
function endBatch() {
  const now = performance.now();
  if (now - last > 1) pauses.push(now - last);
  last = now;
}

function report(phase, started) {
  const sorted = pauses.splice(0).sort((a, b) => b - a);
  const longest = sorted.slice(0, 5).map((pause) => pause.toFixed(0));
  const seconds = ((performance.now() - started) / 1000).toFixed(1);
  console.log(`${phase}: ${seconds} s, longest pauses ${longest.join(', ')} ms`);
  last = performance.now();
}

let started = performance.now();
const rows = [];
for (let id = 0; id < count; id++) {
  if (id % ROW_LENGTH === 0) rows.push(new Array(ROW_LENGTH).fill(null));
  rows[rows.length - 1][id % ROW_LENGTH] = makeRecord(id);
  if (id % REPLACEMENTS_PER_BATCH === 0) endBatch();
}
report(`Building ${(process.memoryUsage().heapUsed / 2 ** 20).toFixed(0)} MiB`, started);

started = performance.now();
for (let step = 0; step < TURNOVERS * count; step++) {
  const id = order === 'oldest' ? step % count : random(count);
  rows[Math.floor(id / ROW_LENGTH)][id % ROW_LENGTH] = makeRecord(id);
  if (step % REPLACEMENTS_PER_BATCH === 0) endBatch();
}
report('Replacing', started);

rows.forEach((row, index) => row.forEach((record, column) => {
  const id = index * ROW_LENGTH + column;
  if (record.id !== id || record.name !== `record ${id}`) throw new Error(`Record ${id} is damaged`);
}));
