// Keys are listed, copied and tested through caches, which must follow every change.
const json = JSON.stringify;
const warm = (action) => { for (let i = 0; i < 50; i++) action(); return action(); };
const attempt = (action) => { try { return action(); } catch (error) { return error.name; } };
const dictionary = () => { const made = { gone: 0, a: 1, b: 2, c: 3 }; delete made.gone; return made; };
const visit = (object, each = () => {}) => { let keys = ""; for (const key in object) { keys += key; each(key); } return keys; };

const table = dictionary();
const changes = [() => (table.d = 4), () => delete table.a, () => Object.defineProperty(table, "b", { enumerable: false }), () => (table[1] = 0)];
console.log(changes.map((change) => (Object.keys(table), change(), Object.keys(table).join("") + ":" + visit(table))).join());
// expect: abcd:abcd,bcd:bcd,cd:cd,1cd:1cd
for (const before of [() => {}, gc]) {
  const shrinking = dictionary();
  console.log(visit(shrinking, () => (before(), delete shrinking.b)));
}
// expect: ac
// expect: ac
const sample = dictionary();
Object.keys(sample).push("x");
console.log(json(Object.keys(sample)), json(Object.getOwnPropertyNames(sample)), json(Reflect.ownKeys({ b: 1, 2: 1, [Symbol.iterator]: 1 })));
// expect: ["a","b","c"] ["a","b","c"] ["2","b",null]
console.log(json([Object.keys(Object.assign(new Map(), { a: 1 })), Object.getOwnPropertyNames((a) => a), Object.getOwnPropertySymbols({ a: 1 })]));
// expect: [["a"],["length","name"],[]]
const items = [1, , 3, 4];
console.log(visit(items, () => items.pop()), visit(Object.assign([1], { x: 1 })), visit(Object.setPrototypeOf([1], { 0: 1, 5: 1 })));
// expect: 02 0x 05

const spread = (source) => ({ ...source });
const original = { a: 1, b: 2 }, copy = spread(original);
copy.a = copy.c = 9;
console.log(json([original, copy]), json([null, undefined, 1, "hi", [7]].map(spread)));
// expect: [{"a":1,"b":2},{"a":9,"b":2,"c":9}] [{},{},{},{"0":"h","1":"i"},{"0":7}]
const grown = {};
for (const key of "abcdefghij") grown[key] = key;
console.log(Object.values(spread(grown)).join(""), json(spread(Object.assign({ a: 1 }, [5]))));
// expect: abcdefghij {"0":5,"a":1}
console.log([Object.freeze, Object.seal, Object.preventExtensions].map((lock) => json(Object.assign(spread(lock({ a: 1 })), { a: 2, b: 3 }))).join());
// expect: {"a":2,"b":3},{"a":2,"b":3},{"a":2,"b":3}
class Stamp extends function (object) { return object; } { #mark; static has(object) { return #mark in object; } }
console.log(Stamp.has(spread(new Stamp({ a: 1 }))), Object.getPrototypeOf(spread(Object.create(original))) === Object.prototype);
// expect: false true
console.log(json(Object.getOwnPropertyDescriptors(spread(Object.defineProperty({ get a() { return 1; } }, "hidden", { value: 1 })))));
// expect: {"a":{"value":1,"writable":true,"enumerable":true,"configurable":true}}
console.log(json(spread(new Proxy({ a: 1 }, { get: () => "trap" }))), json({ ...original, __proto__: null, a: 0, method() { return super.x; } }));
// expect: {"a":"trap"} {"a":0,"b":2}
const keyed = new Map([[original, 1]]);
console.log(keyed.has(spread(original)), (({ a, ["b"]: b, 0: c, ...rest }) => json(rest))({ 0: 1, a: 1, b: 2, z: 3 }));
// expect: false {"z":3}

const parent = {}, child = Object.create(parent), hasX = (object) => "x" in object;
const steps = [() => (parent.x = undefined), () => delete parent.x, () => (child.x = 1), () => delete child.x,
  () => Object.setPrototypeOf(parent, { x: 1 }), () => Object.setPrototypeOf(parent, new Proxy({}, { has: () => false }))];
console.log(steps.map((step) => (warm(() => hasX(child)), step(), hasX(child))).join());
// expect: true,false,true,false,true,false
console.log(warm(() => ["length" in [], "0" in [], "0" in [1], "name" in (() => {}), "NaN" in new Uint8Array(1)].join()));
// expect: true,false,true,true,false

const guarded = Object.setPrototypeOf(dictionary(), Object.defineProperty({ set s(value) { this.a = value; } }, "fixed", { value: 1 }));
for (const key of ["s", "fixed", "fresh", "7"]) guarded[key] = 5;
const closed = Object.preventExtensions(dictionary()), prototypeKey = "__proto__", open = dictionary();
closed["fre" + "sh"] = 1;
open[prototypeKey] = null;
console.log(json([guarded, closed, Object.getPrototypeOf(open)]));
// expect: [{"7":5,"a":5,"b":2,"c":3,"fresh":5},{"a":1,"b":2,"c":3},null]

class Base { static count = 0; }
class Derived extends Base {}
let sum = 0;
for (let i = 0; i < 200; i++) sum += (Base.count++, Derived.count);
Object.defineProperty(Base, "count", { writable: false });
console.log(sum, attempt(() => { "use strict"; Base.count++; }), Derived.count); // expect: 20100 TypeError 200

const read = () => globalThis.late, write = (value) => { "use strict"; globalThis.late = value; };
const globals = [() => (Object.prototype.late = "inherited"), () => write("own"), () => delete globalThis.late,
  () => Object.defineProperty(Object.prototype, "late", { get() { return this === globalThis; }, configurable: true }),
  () => delete Object.prototype.late, () => Object.defineProperty(globalThis, "late", { get: () => "getter", configurable: true }),
  () => Object.defineProperty(globalThis, "late", { value: "fixed" })];
console.log(globals.map((change) => (warm(read), warm(() => typeof late), change(), `${read()} ${typeof late}`)).join());
// expect: inherited string,own string,inherited string,true boolean,undefined undefined,getter string,fixed string
let shadowed = "lexical";
console.log(attempt(() => write(1)), globalThis.shadowed, (globalThis.shadowed = "property"), globalThis.shadowed, shadowed);
// expect: TypeError undefined property property lexical

const describe = (made) => `${made.name}/${made.length}`, fresh = () => function named(a, b) {};
console.log(describe(fresh()), describe(Object.defineProperty(fresh(), "name", { value: "other" })), describe(fresh().bind(0, 1, 2, 3)));
// expect: named/2 other/2 bound named/0
const bare = fresh();
delete bare.length, delete bare.name;
Object.setPrototypeOf(bare, { length: 7, name: "inherited", bind: Function.prototype.bind });
console.log(describe(bare), describe(bare.bind()), Object.getPrototypeOf(bare.bind()) === Object.getPrototypeOf(bare));
// expect: inherited/7 bound inherited/0 true
console.log([Infinity, -1, 2.5, "2"].map((value) => Object.defineProperty(fresh(), "length", { get: () => value }).bind(0, 1).length).join());
// expect: Infinity,0,1,0
console.log(describe(new Proxy(fresh(), { get: (target, key) => (key === "length" ? 5 : target[key]) }).bind()));
// expect: bound named/5

const mutating = { a: { toJSON() { delete mutating.b; mutating.c = "new"; gc(); return 1; } }, b: 2, c: 3 };
const defaults = dictionary(), inherited = Object.create(defaults), copies = [warm(() => spread(defaults))];
Object.defineProperty(defaults, "a", { get: () => "getter" });
copies.push(spread(defaults), spread(new (class { field = 1; })()));
console.log(json([mutating, copies, Object.values(defaults), { 4294967296: 1 }]), warm(() => hasX(defaults)), (defaults.x = 1, hasX(defaults)));
// expect: [{"a":1,"c":"new"},[{"a":1,"b":2,"c":3},{"a":"getter","b":2,"c":3},{"field":1}],["getter",2,3],{"4294967296":1}] false true

const layered = (...layers) => layers.reduceRight((prototype, layer) => Object.setPrototypeOf(layer, prototype));
const middle = Object.defineProperty({ b: 1 }, "c", { value: 1 }), top = { a: 1, c: 1, d: 1, length: 1 }, bottom = layered({ a: 1 }, middle, top);
console.log(warm(() => visit(bottom)), visit(layered([], top)), visit(bottom, () => delete top.d), visit(layered({}, new Proxy({ p: 1 }, {}))));
// expect: abdlength acd ablength p
const refusing = new Proxy({}, { set: () => false, get get() { return () => "late"; } });
console.log(attempt(() => { "use strict"; refusing.a = 1; }), (refusing.a = 1), refusing.a, attempt(() => new Proxy({}, { get: class {} }).a));
// expect: TypeError 1 late TypeError

class Counted { static total = 0; }
class Hiding extends Counted { static total = "own"; }
class Plain extends Counted {}
const totalOf = (type) => type.total;
for (let i = 0; i < 200; i++) Counted.total++, totalOf(Plain);
console.log([Plain, Hiding, new Proxy(Plain, { get: () => "trap" })].map(totalOf).join()); // expect: 200,own,trap
Object.defineProperty(Counted, "total", { get() { return this.name; } });
console.log(totalOf(Plain), [1, , 3]["1"], [1, 2]["01"], [1, 2]["1"]); // expect: Plain undefined undefined 2
