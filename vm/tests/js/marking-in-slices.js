// Under stress, these loops change cells that a marking in slices has scanned already. Each change leaves the only
// reference to something where the write barrier, or a record of its own, must find it.
function litter() {
  for (let i = 0; i < 4; i++) litter.last = new Array(30).fill(i);
}
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const sum = (items, value) => items.reduce((total, item) => total + value(item), 0);
const ROUNDS = 3000;

// Old objects change places, through properties, elements, variables and bulk copies.
const holders = times(200, (id) => ({ item: { id }, items: [{ id }, { id }] }));
let captured = { id: 0 };
const exchange = (item) => ([captured, item] = [item, captured])[1];
for (let round = 0; round < ROUNDS; round++) {
  const a = holders[round % 200], b = holders[(round * 7 + 3) % 200];
  [a.item, b.items[0]] = [b.items[0], exchange(a.item)];
  b.items.push(...a.items.splice(1, 1, ...b.items.splice(1, 1)));
  if (a.items.length > 2) b.items.push(a.items.shift());
  litter();
}
console.log(captured.id + sum(holders, ({ item, items }) => item.id + sum(items, ({ id }) => id))); // expect: 59700

// The start of a large list moves both ways while parts of it wait to be scanned.
const queue = times(40000, (id) => (id % 50 ? id : { id }));
for (let round = 0; round < ROUNDS; round++) {
  for (let i = 0; i < 20; i++) round % 1000 < 600 ? queue.push(queue.shift()) : queue.unshift(queue.pop());
  if (round % 100 === 0) queue.copyWithin(0, 0, 10).reverse();
  for (let i = 0; i < 10; i++) litter();
}
console.log(sum(queue, (item) => item.id ?? item)); // expect: 799980000
queue.length = 0;

// Old objects gain shapes that no other object has, by cached transitions, as dictionaries and with new prototypes.
const shaped = times(300, (id) => ({ ['key' + (id % 100)]: id }));
const grow = (object) => (object.added = 1);
for (let round = 0; round < ROUNDS; round++) {
  const object = shaped[round % 300], stage = Math.floor(round / 300);
  if (stage < 6) stage % 2 ? delete object.added : grow(object);
  else if (stage < 8) Object.setPrototypeOf(object, { inherited: stage });
  else object['late' + round] = stage, delete object['key' + (round % 100)];
  litter();
}
console.log(sum(shaped, (object) => object.inherited + sum(Object.keys(object), (key) => object[key]))); // expect: 7200

// An old slice becomes the only holder of an atom, and an old constructor of its instances' shape.
const names = times(ROUNDS, (id) => `a long enough name, number ${id}`.slice(1));
const constructors = times(300, () => function () {});
let found = 0;
for (let round = 0; round < ROUNDS; round++) {
  found += names[round] in holders;
  constructors[round % 300].prototype = {};
  for (let i = 0; i < 10; i++) new constructors[round % 300]();
  litter();
}
console.log(found, Object.keys(Object.fromEntries(names.map((name) => [name, 0]))).length); // expect: 0 3000

// Values pass between the keys of a weak table, and a chain of entries hangs on its first key.
const table = new WeakMap(), keys = times(100, () => ({}));
keys.forEach((key, id) => table.set(key, { id }));
let first = {};
for (let round = 0; round < ROUNDS; round++) {
  const index = round % 100, value = table.get(keys[index]);
  table.delete(keys[index]);
  table.set((keys[index] = {}), value);
  const next = first;
  table.set((first = {}), next);
  litter();
}
let links = 0;
while ((first = table.get(first))) links++;
console.log(sum(keys, (key) => table.get(key).id), links); // expect: 4950 3000
