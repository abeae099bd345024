const keys = new Map([[-0, "zero"], [NaN, "nan"], [2 ** 40, "big"], [10n, "bigint"], ["a".repeat(40), "text"]]);
console.log([0, 0 / 0, 2 ** 41 / 2, 5n + 5n, "a".repeat(20) + "a".repeat(20), 10].map((key) => keys.get(key)).join());
// expect: zero,nan,big,bigint,text,
console.log(new Set([1, 1.5 - 0.5, "1", true]).size, Object.is(keys.keys().next().value, 0)); // expect: 3 true

// Iterators keep their place through growth, shrinking and clearing. The model is a list with gaps.
let seed = 1;
const random = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
const set = new Set();
const model = [];
const cursors = [];
let [checks, mismatches] = [0, 0];
for (let step = 0; step < 3000; step++) {
  const [key, isGrowing] = [random(100), step % 1000 < 400];
  if (step % 700 === 699) {
    set.clear();
    model.fill(null);
  } else if (random(20) < (isGrowing ? 18 : 1)) {
    if (!model.includes(key)) model.push(key);
    set.add(key);
  } else if (set.delete(key)) {
    model[model.indexOf(key)] = null;
  }
  if (random(4) > 0) continue;
  const slot = random(8);
  const cursor = (cursors[slot] ??= { iterator: set.values(), index: 0 });
  while (model[cursor.index] === null) cursor.index++;
  const { value, done } = cursor.iterator.next();
  checks++;
  if (value !== model[cursor.index++]) mismatches++;
  if (done) cursors[slot] = undefined;
}
console.log(checks > 500, mismatches); // expect: true 0

const objects = Array.from({ length: 60 }, () => ({}));
const weak = new WeakMap(objects.map((object, index) => [object, index]));
objects.forEach((object, index) => index % 2 && weak.delete(object));
for (let garbage = 0; garbage < 200; garbage++) weak.set({}, garbage);
console.log(objects.every((object, index) => weak.get(object) === (index % 2 ? undefined : index)), weak.has(null));
// expect: true false

const symbols = objects.map((_, index) => Symbol.for(`key ${index}`));
console.log(symbols.every((symbol) => Symbol.for(Symbol.keyFor(symbol)) === symbol)); // expect: true
try {
  new WeakSet([Symbol(), symbols[0]]);
} catch (error) {
  console.log(error.name); // expect: TypeError
}

const [odd, small] = [new Set([1, 3, 5]), new Set([2, 1])];
console.log([...odd.union(small)].join(), [...odd.symmetricDifference(small)].join()); // expect: 1,3,5,2 3,5,2
console.log([...odd.intersection(small)].join(), [...small.difference(odd)].join()); // expect: 1 2
console.log([...Map.groupBy(odd, (number) => number > 1)].join(" ")); // expect: false,1 true,3,5
