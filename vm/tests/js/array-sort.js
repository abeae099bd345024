const scrambled = (length) => Array.from({ length }, (_, id) => ({ id, rank: (id * 37) % 11 }));
const isStable = (items) =>
  items.every((item, index) => index === 0 || (items[index - 1].rank - item.rank || items[index - 1].id - item.id) < 0);
console.log([0, 1, 2, 31, 32, 33, 150].every((length) => isStable(scrambled(length).sort((a, b) => a.rank - b.rank))));
// expect: true

const mixed = [10, undefined, , 9, "a", -1].sort();
console.log(mixed.join(), 4 in mixed, 5 in mixed); // expect: -1,10,9,a,, true false

// A comparator that contradicts itself, or empties the array, loses no element.
let calls = 0;
const abused = scrambled(100);
abused.sort(() => ((abused.length = 0), (calls++ % 3) - 1));
console.log(new Set(abused).size); // expect: 100

const kept = [3, 1, 2];
try {
  kept.sort(() => null.rank);
} catch (error) {
  console.log(error.name, kept.join()); // expect: TypeError 3,1,2
}
