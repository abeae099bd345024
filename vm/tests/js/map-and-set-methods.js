const ages = new Map([["ann", 31], [NaN, 0], ["bo", 4]]);
console.log(ages.size, ages.has(NaN), ages.delete(NaN), ages.delete(NaN), [...ages.values()]);
// expect: 3 true true false [ 31, 4 ]
const seen = [];
ages.forEach((age, name, map) => { seen.push(name, age); if (name === "ann") map.set("cy", 9); });
console.log(seen.join(), ages.clear(), ages.size); // expect: ann,31,bo,4,cy,9 undefined 0
console.log(ages.getOrInsert("di", 1), ages.getOrInsert("di", 2), ages.getOrInsertComputed(-0, (key) => 1 / key));
// expect: 1 1 Infinity
console.log(Map[Symbol.species] === Map, Set[Symbol.species] === Set); // expect: true true

const [small, large] = [new Set([1]), new Set([1, 2])];
console.log(small.isSubsetOf(large), small.isSupersetOf(large), large.isSupersetOf(small), small.isDisjointFrom(new Map([[2, 1]])));
// expect: true false true true
small.forEach((item, again, set) => console.log(item, again, [...set.entries()])); // expect: 1 1 [ [ 1, 1 ] ]

const [key, notes, marked] = [{}, new WeakMap(), new WeakSet()];
console.log(notes.getOrInsertComputed(key, (it) => it === key), notes.getOrInsert(key, 2), notes.getOrInsert({}, 3));
// expect: true true 3
console.log(marked.has(key), marked.add(key).has(key), marked.delete(key), marked.has(key), marked.delete(1));
// expect: false true true false false
