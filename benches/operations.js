// Small operations, each timed alone, which `cliffs.js` compares with node's interpreter.
// Usage: vm operations.js [FILTER]. It prints each one's least CPU time in nanoseconds, as JSON.
"use strict";

const range = (length) => Array.from({ length }, (_, index) => index);
const numbers = range(100);
const shuffled = numbers.map((index) => (index * 37) % 100);
const words = shuffled.map((number) => `word${number}`);
const sentence = "The quick brown fox jumps over the lazy dog. ".repeat(4);
const russian = "Съешь же ещё этих мягких французских булок, да выпей чаю. ".repeat(3);
const greek = "Ξεσκεπάζω την ψυχοφθόρα βδελυγμία ΟΔΥΣΣΕΥΣ. ".repeat(4);
const mixed = `${sentence} → ${sentence}`;
const user = { id: 7, name: "Ada", email: "ada@example.com", active: true, score: 9.5, tags: ["a", "b"] };
const users = numbers.map((id) => ({ ...user, id }));
// An object that is a prototype is stored differently, so no operation may turn `user` into one.
const defaults = { ...user };
const heir = Object.create(defaults);
const table = Object.fromEntries(words.map((word, index) => [word, index]));
const [map, set] = [new Map(Object.entries(table)), new Set(shuffled)];
const shapes = range(20).map((index) => ({ [`key${index}`]: index, value: index }));
const [bytes, floats] = [Uint8Array.from(range(1000)), Float64Array.from(shuffled)];
const [userJson, usersJson] = [JSON.stringify(user), JSON.stringify(users)];
const date = new Date(2024, 2, 15, 12, 30);
const add = (a, b) => a + b;
const sloppy = (body) => new Function(`return ${body}`)();
globalThis.counter = 0;

class Base {
  #secret = 1;
  static count = 0;
  field = 2;
  constructor(x) { this.x = x; }
  get double() { return this.x * 2; }
  set double(value) { this.x = value / 2; }
  #hidden() { return this.#secret; }
  reveal() { return this.#hidden() + this.#secret; }
  static owns(object) { return #secret in object; }
}
class Derived extends Base {
  constructor(x) { super(x); this.y = x; }
  reveal() { return super.reveal() + 1; }
}
class Failure extends Error {}
class List extends Array {}
const derived = new Derived(1);
function* count(limit) { for (let index = 0; index < limit; index++) yield index; }
function* delegate(limit) { yield* count(limit); }
async function* countLater(limit) { for (let index = 0; index < limit; index++) yield index; }
function sumArguments() { let sum = 0; for (let index = 0; index < arguments.length; index++) sum += arguments[index]; return sum; }
function forward() { return add.apply(this, arguments); }
const tag = (strings, ...values) => strings.length + values.length;
const recurse = (depth) => (depth === 0 ? 0 : 1 + recurse(depth - 1));
const given = (make, work) => { let input; return (index) => work((input ??= make()), index); };

/** Each takes the number of its round. One that returns a promise is awaited. */
const OPERATIONS = {
  "direct eval": (i) => eval("i + 1"),
  "indirect eval": () => (0, eval)("1 + 1"),
  "eval of new text": (i) => (0, eval)(`${i} + 1`),
  "new Function": (i) => new Function("a", "b", "return a + b")(i, 1),
  "new Function of new text": (i) => new Function("a", `return a + ${i}`)(1),
  "read globalThis.x": () => globalThis.counter + globalThis.Math.PI,
  "write globalThis.x": (i) => (globalThis.counter = i),
  "globalThis[name]": (i) => globalThis[i & 1 ? "counter" : "JSON"],
  "missing globalThis.x": () => globalThis.absent === undefined && typeof absent,
  with: sloppy("function (i) { with (Math) return max(i, PI); }"),
  "sloppy arguments": sloppy("function (i) { arguments[0] = 1; return i + arguments.length; }"),
  arguments: (i) => sumArguments(i, 2, 3),
  "apply arguments": (i) => forward(i, 2),
  "slice arguments": function () { return Array.prototype.slice.call(arguments, 0); },
  "rest and spread": (i) => ((...rest) => add(...rest))(i, 2),
  "spread 100 arguments": () => Math.max(...numbers),
  call: (i) => add.call(null, i, 1),
  bind: (i) => add.bind(null, i),
  "call bound": given(() => add.bind(null, 1), (bound, i) => bound(i)),
  "Reflect.apply": (i) => Reflect.apply(add, null, [i, 1]),
  "Reflect.construct": (i) => Reflect.construct(Base, [i], Derived),
  "Reflect.get and set": (i) => Reflect.set(derived, "x", i) && Reflect.get(derived, "x"),
  "Reflect.ownKeys": () => Reflect.ownKeys(user),
  "function name and length": () => { const made = (a) => a; return made.name.length + made.length; },
  "function with a prototype": () => { function Made() {} Made.prototype.x = 1; return new Made(); },
  "function toString": () => forward.toString(),
  recursion: () => recurse(100),
  "define a class": () => class extends Base { method() {} static other() {} },
  "new with fields": (i) => new Derived(i),
  "private members and super": () => derived.reveal(),
  "private in": () => Base.owns(derived),
  "static field": () => Derived.count + Base.count++,
  accessors: (i) => { derived.double = i; return derived.double; },
  instanceof: () => derived instanceof Base && user instanceof Error,
  "destructure an object": () => { const { id, name, missing = 1 } = user; return id + name.length + missing; },
  "destructure with rest": () => { const { id, ...rest } = user; return rest.id ?? id; },
  "destructure an array": () => { const [a, b, ...rest] = user.tags; return a + b + rest.length; },
  "tagged template": (i) => tag`a${i}b${i}`,
  "switch on a string": (i) => { switch (words[i % 100]) { case "word1": return 1; case "word22": return 2; case "word93": return 3; default: return 0; } },
  "try and finally": (i) => { try { return i; } finally { derived.x = i; } },
  "throw a number": (i) => { try { throw i; } catch (thrown) { return thrown; } },
  "throw an Error": () => { try { throw new Failure("no"); } catch (error) { return error.message; } },
  "catch a TypeError": () => { try { return null.x; } catch { return 0; } },
  "error.stack": () => new Error("no").stack,
  captureStackTrace: () => Error.captureStackTrace({}),

  "20 shapes at one place": (i) => shapes[i % 20].value,
  "computed key": (i) => table[words[i % 100]],
  "built key": (i) => table[`word${i % 100}`],
  "computed literal": (i) => ({ [words[i % 100]]: i }),
  "literal with accessors": (i) => ({ get a() { return i; }, b() {} }),
  "literal with __proto__": (i) => ({ __proto__: defaults, i }),
  "fill a dictionary": () => { const made = {}; for (const word of words) made[word] = 1; return made; },
  "sparse integer keys": () => { const made = {}; for (const number of shuffled) made[number * 1000] = 1; return made; },
  delete: (i) => { const made = { a: 1, b: i, c: 3 }; delete made.b; return made; },
  "add and delete": given(() => ({ ...table }), (made, i) => { made.extra = i; delete made.extra; }),
  in: () => "name" in user && "absent" in user,
  hasOwnProperty: (i) => Object.hasOwn(table, words[i % 100]) && Object.prototype.hasOwnProperty.call(user, "id"),
  "for in": () => { let length = 0; for (const key in user) length += key.length; return length; },
  "for in over a dictionary": () => { let sum = 0; for (const key in table) sum += table[key]; return sum; },
  "for in over an array": () => { let sum = 0; for (const key in numbers) sum += numbers[key]; return sum; },
  "Object.keys": () => Object.keys(user),
  "Object.values": () => Object.values(user),
  "Object.entries": () => Object.entries(table),
  "Object.fromEntries": () => Object.fromEntries(map),
  "Object.assign": () => Object.assign({}, user, shapes[0]),
  "object spread": (i) => ({ ...user, id: i }),
  "spread two objects": () => ({ ...shapes[1], ...user }),
  "for in with inherited keys": () => { let length = 0; for (const key in heir) length += key.length; return length; },
  "spread a prototype": (i) => ({ ...defaults, id: i }),
  "keys and values of a prototype": () => Object.keys(defaults).length + Object.values(defaults).length,
  "in on a prototype": () => "name" in defaults && "absent" in defaults,
  "Object.create": () => Object.create(defaults),
  "Object.create(null)": (i) => { const made = Object.create(null); made.a = i; return made; },
  "Object.freeze": (i) => Object.freeze({ a: i, b: 2 }),
  "freeze an array": (i) => Object.freeze([i, 2, 3]),
  defineProperty: (i) => Object.defineProperty({}, "a", { value: i, enumerable: true }),
  "define a getter": () => Object.defineProperty({}, "a", { get: add, configurable: true }),
  getOwnPropertyDescriptor: () => Object.getOwnPropertyDescriptor(user, "name"),
  getOwnPropertyNames: () => Object.getOwnPropertyNames(user),
  getPrototypeOf: () => Object.getPrototypeOf(derived) === derived.__proto__,
  setPrototypeOf: (i) => Object.setPrototypeOf({ i }, Base.prototype),
  "Object.prototype.toString": () => Object.prototype.toString.call(numbers) + Object.prototype.toString.call(map),
  "Object.is": (i) => Object.is(i, NaN),
  valueOf: given(() => ({ valueOf: () => 1 }), (object, i) => object + i),
  Symbol: () => Symbol("a"),
  "Symbol.for": () => Symbol.for("a"),
  "proxy with traps": given(() => new Proxy({}, { get: (_, key) => key, set: () => true }), (proxy, i) => { proxy.a = i; return proxy.a; }),
  "proxy without traps": given(() => new Proxy(user, {}), (proxy) => proxy.name),
  "keys of a proxy": given(() => new Proxy(user, {}), Object.keys),

  push: () => { const made = []; for (let i = 0; i < 100; i++) made.push(i); return made; },
  "new Array and fill": () => new Array(100).fill(0),
  "fill backwards": () => { const made = []; for (let i = 99; i >= 0; i--) made[i] = i; return made; },
  "read out of bounds": (i) => numbers[100 + (i & 1)] ?? numbers[-1],
  "set length": given(() => [], (list, i) => { list.push(i, i); list.length = 0; }),
  "shift and push": given(() => range(100), (list) => list.push(list.shift())),
  "unshift and pop": given(() => range(100), (list) => list.unshift(list.pop())),
  splice: given(() => range(100), (list) => list.splice(50, 0, ...list.splice(10, 2))),
  "Array slice": () => numbers.slice(10, 90),
  "Array concat": () => numbers.concat(shuffled, 1),
  "array spread": () => [...numbers, ...shuffled],
  "Array indexOf": () => numbers.indexOf(99) + words.indexOf("word63"),
  "Array indexOf an object": () => users.indexOf(users[99]),
  "Array includes": () => numbers.includes(0.5),
  "Array lastIndexOf": () => numbers.lastIndexOf(0),
  "Array at": (i) => numbers.at(-(i & 7)),
  "Array.isArray": () => Array.isArray(numbers),
  "Array.from a length": () => Array.from({ length: 100 }, add),
  "Array.from a Set": () => Array.from(set),
  "Array.of": (i) => Array.of(i, 2, 3),
  map: () => numbers.map(add),
  filter: () => numbers.filter((number) => number & 1),
  reduce: () => numbers.reduce(add),
  findLast: () => numbers.findLast((number) => number === 0),
  flat: given(() => numbers.map((number) => [number, number]), (pairs) => pairs.flat()),
  flatMap: () => numbers.flatMap((number) => [number, number]),
  "join numbers": () => numbers.join(),
  "join strings": () => words.join(" "),
  reverse: given(() => range(100), (list) => list.reverse()),
  copyWithin: given(() => range(100), (list) => list.copyWithin(0, 50)),
  "Array with": (i) => numbers.with(5, i),
  "sort numbers": () => shuffled.toSorted((a, b) => a - b),
  "sort strings": () => words.toSorted(),
  "sort with localeCompare": () => words.toSorted((a, b) => a.localeCompare(b)),
  "subclass of Array": given(() => List.from(numbers), (list) => list.map(add)),
  "for of an array": () => { let sum = 0; for (const number of numbers) sum += number; return sum; },
  "for of entries": () => { let sum = 0; for (const [index, number] of numbers.entries()) sum += index + number; return sum; },
  "for of a string": () => { let length = 0; for (const character of russian) length += character.length; return length; },
  "for of a typed array": () => { let sum = 0; for (const number of floats) sum += number; return sum; },
  generator: () => [...count(100)],
  "yield*": () => [...delegate(100)],
  "call next": given(() => count(Infinity), (iterator) => iterator.next().value),

  "Map get": (i) => map.get(words[i % 100]),
  "Map of numbers": () => { const made = new Map(); for (const number of shuffled) made.set(number, 1); return made; },
  "Map of objects": () => { const made = new Map(); for (const key of users) made.set(key, 1); return made; },
  "Map delete and set": given(() => new Map(map), (made, i) => made.delete(words[i % 100]) && made.set(words[i % 100], i)),
  "first key of a Map": () => map.keys().next().value,
  "for of a Map": () => { let sum = 0; for (const [, value] of map) sum += value; return sum; },
  "Map forEach": () => map.forEach(add),
  "copy a Map": () => new Map(map),
  "empty Map": () => new Map(),
  "new Set": () => new Set(words),
  "spread a Set": () => [...set],
  "spread a Map": () => [...map],
  "spread a Map's values": () => [...map.values()],
  "spread a string": () => [...sentence],
  "spread a typed array": () => [...floats],
  "Set has and size": (i) => set.has(i) || set.size,
  "WeakMap set": given(() => new WeakMap(), (weak, i) => weak.set({}, i)),
  "WeakMap get": given(() => new WeakMap(users.map((key) => [key, 1])), (weak, i) => weak.get(users[i % 100])),
  WeakRef: given(() => new WeakRef(user), (reference) => reference.deref()),

  template: (i) => `user ${i} is ${user.name}`,
  "append to a string": () => { let text = ""; for (const word of words) text += word; return text.charCodeAt(9); },
  "index a string": (i) => sentence[i % 100] + russian[i % 100],
  codePointAt: (i) => russian.codePointAt(i % 100),
  fromCharCode: (i) => String.fromCharCode(65 + (i & 7), 1040) + String.fromCodePoint(0x1f600),
  "fromCharCode of bytes": () => String.fromCharCode.apply(null, bytes),
  "String slice": (i) => sentence.slice(i & 7, 30) + sentence.substring(5, 9),
  "String indexOf": () => sentence.indexOf("lazy cat") + russian.indexOf("чаю!"),
  "String indexOf a character": () => sentence.indexOf("z"),
  "String lastIndexOf": () => sentence.lastIndexOf("slow"),
  startsWith: () => sentence.startsWith("The") && sentence.endsWith("dog. "),
  "compare strings": (i) => words[i % 100] < words[(i + 1) % 100],
  split: (i) => (i & 1 ? sentence : mixed).slice(i & 3).split(" "),
  "split into characters": (i) => sentence.slice(i & 3).split(""),
  "replace a string": () => sentence.replace("lazy", "busy"),
  replaceAll: () => sentence.replaceAll("o", "0"),
  trim: () => "   padded   ".trim(),
  padStart: (i) => String(i & 63).padStart(8, "0"),
  repeat: () => "ab".repeat(50).charCodeAt(70),
  "case of ASCII": () => sentence.toUpperCase().toLowerCase(),
  "case of a short word": (i) => words[i % 100].toUpperCase(),
  "case of Cyrillic": () => russian.toUpperCase().toLowerCase(),
  "case of Greek": () => greek.toUpperCase().toLowerCase(),
  "case of ASCII with an arrow": () => mixed.toUpperCase().toLowerCase(),
  toLocaleLowerCase: () => sentence.toLocaleLowerCase(),
  normalize: () => greek.normalize("NFD").normalize(),
  "normalize ASCII": () => sentence.normalize(),
  isWellFormed: () => russian.isWellFormed(),
  encodeURIComponent: () => decodeURIComponent(encodeURIComponent(russian)),
  "encodeURIComponent of ASCII": () => decodeURIComponent(encodeURIComponent(sentence)),
  escape: () => unescape(escape(sentence)),

  "RegExp test": () => /^\w+@\w+\.com$/.test(user.email),
  "RegExp exec": () => /(\w+)@(?<host>\w+)/.exec(user.email),
  "RegExp match": () => sentence.match(/\w+/g),
  "RegExp matchAll": () => [...sentence.matchAll(/o(\w)/g)],
  "RegExp replace": () => sentence.replace(/(\w)o/g, "$1-"),
  "RegExp replace by a function": () => sentence.replace(/[aeiou]/g, (vowel) => vowel),
  "RegExp split": (i) => sentence.slice(i & 3).split(/\s+/),
  "RegExp ignoring case": () => /ФРАНЦУЗСКИХ БУЛОК/iu.test(russian),
  "RegExp with properties": () => russian.match(/\p{L}+/gu),
  "RegExp alternatives": () => /cat|mouse|horse|sheep/.test(sentence),
  "new RegExp": (i) => new RegExp(words[i % 100], "g").test(sentence),
  "new RegExp of new text": (i) => new RegExp(`^a${i}[b-d]+$`).test(sentence),
  "RegExp source and flags": given(() => /a+/gi, (pattern) => pattern.source + pattern.flags),

  "integer to text": (i) => String(i * 1000),
  "double to text": (i) => String(i / 7),
  "toString(16)": (i) => i.toString(16),
  "fraction toString(36)": (i) => (1 / (i + 3)).toString(36),
  toFixed: (i) => (i / 7).toFixed(2),
  toPrecision: (i) => (i / 7).toPrecision(5),
  "number toLocaleString": (i) => (i * 1.5).toLocaleString("en-US"),
  parseInt: () => parseInt("12345px", 10) + parseInt("ff", 16),
  parseFloat: () => parseFloat("3.14159e2") + Number("271.8"),
  "Number.isInteger": (i) => Number.isInteger(i) && Number.isFinite(i) && isNaN(i),
  "Math.round and trunc": (i) => Math.round(i / 3) + Math.trunc(i / 3) + Math.ceil(i / 3) + Math.sign(i),
  "Math.sin and cos": (i) => Math.sin(i) + Math.cos(i) + Math.atan2(i, 3),
  "Math.exp and log": (i) => Math.exp(i & 15) + Math.log(i + 1),
  "Math.pow": (i) => Math.pow(i, 1.5) + i ** 2,
  "Math.hypot": (i) => Math.hypot(i, 3),
  "Math.random": () => Math.random(),
  "remainder of doubles": (i) => (i * 1103515245 + 12345) % 2147483648,
  "small BigInts": (i) => Number((BigInt(i) * 6364136223846793005n + 1n) & 0xffffffffffffffffn),
  "BigInt.asUintN": (i) => BigInt.asUintN(64, BigInt(i) << 40n) % 1000003n,
  "large BigInts": given(() => 7n ** 500n, (large) => (large * large) / (large + 1n)),
  "BigInt to text": given(() => 7n ** 40n, (large) => BigInt(large.toString())),

  "JSON.parse": () => JSON.parse(userJson),
  "JSON.parse of a list": () => JSON.parse(usersJson),
  "JSON.parse with a reviver": () => JSON.parse(userJson, (_, value) => value),
  "JSON.stringify": () => JSON.stringify(user),
  "JSON.stringify of a dictionary": () => JSON.stringify(table),
  "JSON.stringify of a string": () => JSON.stringify(mixed),
  "JSON.stringify with indentation": () => JSON.stringify(users, null, 2),
  structuredClone: () => structuredClone(user),
  "Date.now": () => Date.now(),
  "performance.now": () => performance.now(),
  "new Date from fields": (i) => new Date(2024, i % 12, 15),
  "Date fields": () => date.getFullYear() + date.getMonth() + date.getDate() + date.getHours(),
  "Date setters": (i) => new Date(date).setDate(i % 28),
  toISOString: () => Date.parse(date.toISOString()),
  "Date toString": () => date.toString(),
  toLocaleDateString: () => date.toLocaleDateString("en-US"),

  "small typed array": () => new Float32Array(16),
  "typed array from a list": () => new Int32Array(numbers),
  subarray: () => bytes.subarray(10, 20),
  "typed slice": () => bytes.slice(0, 500),
  "typed set": given(() => new Uint8Array(1000), (target) => target.set(bytes)),
  "typed set of another type": given(() => new Float32Array(1000), (target) => target.set(bytes)),
  "typed fill": given(() => new Float64Array(1000), (target, i) => target.fill(i)),
  "typed indexOf": () => floats.indexOf(63),
  "typed sort": () => floats.toSorted(),
  "typed map": () => floats.map(add),
  DataView: given(() => new DataView(new ArrayBuffer(8)), (view, i) => { view.setUint32(0, i); return view.getInt16(2, true); }),
  BigInt64Array: given(() => new BigInt64Array(4), (list) => (list[1] += 3n)),
  TextEncoder: given(() => [new TextEncoder(), new TextDecoder()], ([encoder, decoder]) => decoder.decode(encoder.encode(russian))),
  "Buffer.from": () => Buffer.from(sentence).toString("base64"),
  "Buffer.concat": given(() => Buffer.from(sentence), (part) => Buffer.concat([part, part]).readUInt32BE(4)),

  await: async (i) => await i,
  then: (i) => Promise.resolve(i).then(add).finally(add),
  "new Promise": (i) => new Promise((resolve) => resolve(i)),
  "catch a rejection": (i) => Promise.reject(i).catch(add),
  "Promise.all": () => Promise.all(numbers.map(async (number) => number)),
  "for await": async () => { let sum = 0; for await (const number of countLater(100)) sum += number; return sum; },
  queueMicrotask: () => new Promise(queueMicrotask),
  nextTick: () => new Promise(process.nextTick),
  "set and clear a timer": () => clearTimeout(setTimeout(add, 1000)),
};

const [BATCH_MICROSECONDS, BATCHES] = [6000, 4];
const cpuMicroseconds = () => Object.values(process.cpuUsage()).reduce(add);

/** Runs ever longer batches until they last long enough, and returns the least time for one round in those. */
async function nanosecondsOf(work) {
  const isAsync = work(0) instanceof Promise;
  const times = [];
  for (let rounds = 16, next = 0; times.length < BATCHES; ) {
    const [start, end] = [cpuMicroseconds(), next + rounds];
    if (isAsync) while (next < end) await work(next++);
    else while (next < end) work(next++);
    const spent = cpuMicroseconds() - start;
    if (spent < BATCH_MICROSECONDS) rounds *= 2;
    else times.push((1000 * spent) / rounds);
  }
  return Math.min(...times);
}

async function main(filter) {
  const results = {};
  for (const [name, work] of Object.entries(OPERATIONS)) {
    if (filter.test(name)) results[name] = await nanosecondsOf(work);
  }
  console.log(JSON.stringify(results));
}

main(new RegExp(process.argv[2] ?? ""));
