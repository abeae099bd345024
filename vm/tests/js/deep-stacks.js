// Collections happen at every depth, while frames far below the top hold the only reference to new objects.
function litter() {
  for (let i = 0; i < 12; i++) litter.last = new Array(40).fill(i);
}

function descend(depth) {
  const before = { depth };
  litter();
  const below = depth === 0 ? { sum: 0 } : descend(depth - 1);
  const after = [depth];
  litter();
  return { sum: below.sum + before.depth + after[0] };
}
console.log(descend(600).sum); // expect: 360600

// A handler runs in a frame that an earlier collection has scanned, and calls on through getters and built-ins.
function fail(depth) {
  litter();
  if (depth === 0) throw new RangeError("bottom");
  if (depth % 50 !== 0) return fail(depth - 1);
  try {
    return { get result() { return [depth - 1].map(fail)[0]; } }.result;
  } catch (error) {
    const note = { text: `${error.message} ${depth}` };
    descend(20);
    throw new RangeError(note.text);
  }
}
try {
  fail(200);
} catch (error) {
  console.log(error.message); // expect: bottom 50 100 150 200
}

// A wide frame extends beyond the narrow ones that it calls, and uses those registers once they have returned.
const narrow = (depth) => (litter(), depth === 0 ? 0 : narrow(depth - 1));
const widest = Array.from({ length: 400 }, (_, i) => `[${i}]`).join();
const wide = Function("narrow", `narrow(10); return ((...all) => (narrow(10), all))(${widest});`);
let total = 0;
for (let round = 0; round < 20; round++) total += wide(narrow).reduce((sum, [i]) => sum + i, 0);
console.log(total); // expect: 1596000
