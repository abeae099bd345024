// Each part allocates enough to be collected on its own, while its constructor is still young.
class Grid {
  constructor(size) {
    this.rows = [];
    for (let i = 0; i < size; i++) this.rows.push({ x: i, y: [i] });
  }
}
console.log(new Grid(50000).rows.reduce((sum, row) => sum + row.y[0], 0)); // expect: 1249975000

let made = 0;
for (let i = 0; i < 20000; i++) {
  const Filled = class extends Array {
    constructor() { super([i], [i]); }
  };
  made += new Filled()[1][0] === i;
}
console.log(made); // expect: 20000

// A collection frees the shape that the loop began with, and the object's next shape takes over its number.
for (let padding = 0; padding < 4; padding++) {
  const record = { ["first" + padding]: 1, second: 2, third: 3 }, visited = [];
  for (const key in record) {
    if (visited.push(key) > 1) continue;
    delete record.third;
    gc();
    record.fourth = 4;
  }
  if (visited.includes("third")) console.log("visited a deleted key");
}

// Short slices get their own copies when their parent dies, in both widths.
const cut = (filler) => ("head of the text " + filler.repeat(2000) + " and its very end!").slice(0);
const pieces = ["x", "€"].flatMap((filler) => ((text) => [text.slice(1, 20), text.slice(-20)])(cut(filler)));
gc(), gc();
console.log(pieces.join("|")); // expect: ead of the text xxx|xx and its very end!|ead of the text €€€|€€ and its very end!

// Lists that deletions have thinned keep their order, their length and their other keys.
for (const holder of [{}, []]) {
  holder.name = "n";
  for (let id = 0; id < 3000; id++) holder[id] = id;
  for (let id = 0; id < 3000; id++) if (id % 1000 !== 999) delete holder[id];
  holder[5] = 5;
  console.log(Object.values(holder).join(), holder.length, 998 in holder);
}
// expect: 5,999,1999,2999,n undefined false
// expect: 5,999,1999,2999,n 3000 false

const watched = (() => {
  class Plugin {}
  new Plugin();
  return new WeakRef(Plugin);
})();
setTimeout(() => console.log((gc(), watched.deref()))); // expect: undefined
