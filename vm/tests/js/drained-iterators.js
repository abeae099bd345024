// Built-in iterators give all their values at once, unless a script could tell.
const json = JSON.stringify;
const attempt = (action) => { try { return action(); } catch (error) { return error.name; } };
const consumers = [(it) => [...it], (it) => [0, ...it].slice(1), Array.from, (it) => { const [...all] = it; return all; }, (it) => [...new Set(it)]];
const consumed = (make) => [...new Set(consumers.map((consume) => json(attempt(() => consume(make())))))].join(" or ");
const advanced = (iterator) => (iterator.next(), iterator);
const holed = () => { const set = new Set([1, 2, 3, 4, 5]); set.delete(1); set.delete(4); return set; };
const map = () => new Map([["a", 1], ["b", 2], ["c", 3]]);

console.log(consumed(holed), consumed(() => advanced(holed().values())), consumed(() => holed().entries()), consumed(() => new Set()));
// expect: [2,3,5] [3,5] [[2,2],[3,3],[5,5]] []
console.log(consumed(map), consumed(() => advanced(map().values())), consumed(() => map().keys()));
// expect: [["a",1],["b",2],["c",3]] [2,3] ["a","b","c"]
console.log(consumed(() => "abé"), consumed(() => "a😀"), consumed(() => advanced("abc"[Symbol.iterator]())));
// expect: ["a","b","é"] ["a","😀"] ["b","c"]
console.log(consumed(() => Int8Array.of(-1, 2)), consumed(() => advanced(Int8Array.of(1, 2).values())), consumed(() => Int8Array.of(5).keys()));
// expect: [-1,2] [2] [0]
console.log(consumed(() => { const bytes = new Uint8Array(2), it = bytes.values(); structuredClone(bytes.buffer, { transfer: [bytes.buffer] }); return it; }));
// expect: "TypeError"
console.log(consumed(() => {
  const set = new Set(Array(40).keys()), iterator = advanced(set.values());
  for (let i = 0; i < 38; i++) set.delete(i);
  return iterator;
})); // expect: [38,39]
const source = holed(), finished = source.values();
[...finished];
source.add(9);
console.log(finished.next().done, consumed(() => Object.assign(holed().values(), { next: map().keys().next })));
// expect: true "TypeError"
for (const make of [holed, map, () => "ab", () => Uint8Array.of(1)]) {
  const prototype = Object.getPrototypeOf(make()[Symbol.iterator]()), next = prototype.next;
  prototype.next = () => ({ done: true });
  const lengths = [[...make()].length, Array.from(make()).length, new Set(make()).size];
  prototype.next = next;
  console.log(lengths.join());
}
// expect: 0,0,0
// expect: 0,0,0
// expect: 0,0,0
// expect: 0,0,0
class Listed extends Array {}
console.log(Listed.from(holed()) instanceof Listed, json(Array.from(holed(), (n) => -n)), json([...new Set([1, , -0])]));
// expect: true [-2,-3,-5] [1,null,0]
class Logged extends Map { set(key, value) { return super.set(key + key, value); } }
console.log(json([...new Logged(map())]), json([...new Map(advanced(map().entries()))]), attempt(() => new Map(map().keys())));
// expect: [["aa",1],["bb",2],["cc",3]] [["b",2],["c",3]] TypeError

const list = (...items) => items.map(String).join();
console.log(list.apply(null, Float32Array.of(1.5, NaN)), list.apply(null, BigInt64Array.of(3n)), Reflect.apply(list, null, [1, , 3]));
// expect: 1.5,NaN 3 1,undefined,3
console.log(list.apply(null, Object.defineProperty(Uint8Array.of(1, 2, 3), "length", { value: 2 }))); // expect: 1,2
console.log(String.fromCharCode(65, 65536 + 66), String.fromCharCode(65, 1046), String.fromCharCode(65, "66", 67.5));
// expect: AB AЖ ABC

const long = Array.from({ length: 100 }, (_, index) => index % 50), object = {};
long[70] = object, long[33] = 33.5 - 0.5, long[99] = "te" + "xt".repeat(1), long[5] = -0;
console.log([33, object, "text", 0, NaN, 7.5].map((it) => `${long.indexOf(it)}:${long.lastIndexOf(it)}`).join());
// expect: 33:83,70:70,99:99,0:50,-1:-1,-1:-1
console.log(long.indexOf(33, 34), long.lastIndexOf(33, 82), long.indexOf(0, 1), [, 1].indexOf(undefined), json([, 1, ,].with(1, 2).map(String)));
// expect: 83 33 5 -1 ["undefined","2","undefined"]

const original = Promise.resolve;
Promise.resolve = function (value) { return original.call(this, value * 2); };
Promise.all([1, 2]).then((values) => console.log(json(values)));
Promise.resolve = original;
const watched = Object.assign(Promise.resolve(), { then(...handlers) { return handlers.length; } });
console.log(watched.finally(() => {}), new (class Later extends Promise {})(() => {}).finally(() => {}).constructor.name);
// expect: 2 Later

class Other extends Promise {}
const derive = () => Promise.resolve().finally(() => {}).then().constructor.name;
for (const [holder, key, value] of [[Promise, Symbol.species, Other], [Promise.prototype, "constructor", Other], [Promise.prototype, "then", () => ({ then: () => "" })]]) {
  for (let i = 0; i < 20; i++) derive();
  const saved = Object.getOwnPropertyDescriptor(holder, key);
  Object.defineProperty(holder, key, { value });
  const patched = derive();
  Object.defineProperty(holder, key, saved);
  console.log(patched, derive());
}
// expect: Other Promise
// expect: Other Promise
// expect: String Promise
// expect: [2,4]
