// The places where a script's code can run, and so where a collection can find a frame.
//
// Each gives an expression with the value of `body`, which is a block that ends in `return`. The functions and classes
// are made afresh each time, so that they are young when they run.

/** @typedef {(body: string) => string} Position */

/** @type {Position[]} */
const CALLS = [
  (body) => `(() => ${body})()`,
  (body) => `(function (first, ...rest) { return [(() => ${body})(), first, rest]; })([1], { a: "a" + turn }, [3])`,
  (body) => `(function () { const result = (() => ${body})(); return [result, ...arguments]; })([turn], {}, "x" + turn)`,
  (body) => `(function (mapped) { arguments[0] = (() => ${body})(); return mapped; })(1, [2], [3], [4], [5], [6])`,
  (body) => `(function () ${body}).call([turn], [1])`,
  (body) => `(function () ${body}).apply({}, [[1], [2], [3], [4], [5], [6], [7], [8], [9]])`,
  (body) => `(function () ${body}).bind([turn], [1]).bind(null, {})([2])`,
  (body) => `((given = (() => ${body})(), after = [given]) => after)()`,
  (body) => `((strings, ...values) => [(() => ${body})(), strings, values])\`a\${[turn]}b\${{ turn }}\``,
  (body) => `Reflect.apply(() => ${body}, [], [[1]])`,
  (body) => `(function down(depth) { const own = [depth]; return depth ? [down(depth - 1), own][0] : (() => ${body})(); })(30)`,
  (body) => `(() => { try { throw (() => ${body})(); } catch (thrown) { return thrown; } finally { keep([turn]); } })()`,
  (body) => `(() => { try { return (() => ${body})(); } finally { for (let i = burst(); i--; ) junk = [i]; } })()`,
  (body) => `(() => { with ({ inner: () => ${body} }) return inner(); })()`,
  (body) => `((inner) => eval("[inner(), turn]"))(() => ${body})`,
  (body) => `new Function("inner", "return [inner(), " + (turn % 7) + "]")(() => ${body})`,
];

/** @type {Position[]} */
const CONSTRUCTORS = [
  (body) => `new (class { constructor() ${wrapped(body)} })().result`,
  (body) => `new (function () ${wrapped(body)})().result`,
  (body) => `new (class extends (class { constructor() ${wrapped(body)} }) {})([1]).result`,
  (body) => `new (class extends Array { constructor() { super([turn], {}); this.push((() => ${body})()); } })().slice(2)[0]`,
  (body) => `new (class extends (class { constructor(it) { this.it = it; } }) { constructor() { super((() => ${body})()); } })().it`,
  (body) => `new (class extends Map { constructor() { const bind = () => super([[1, (() => ${body})()]]); bind(); } })().get(1)`,
  (body) => `new (class { before = [turn]; field = (() => ${body})(); after = [this.before]; })()`,
  (body) => `new (class { #hidden = (() => ${body})(); #read() { return this.#hidden; } get() { return this.#read(); } })().get()`,
  (body) => `(class { static before = [turn]; static { this.result = (() => ${body})(); } }).result`,
  (body) => `Reflect.construct(function () ${wrapped(body)}, [[1]], class {}).result`,
  (body) => `new (function () ${wrapped(body)}.bind(null, [1]))(...[[2], [3]]).result`,
  (body) => `new (class { constructor() { const it = (() => ${body})(); return { it, isNew: new.target.length }; } })()`,
];

/** @type {Position[]} */
const ACCESSORS = [
  (body) => `({ get it() ${body} }).it`,
  (body) => `Object.create({ get it() ${body} })["i" + "t"]`,
  (body) => `((object) => ((object.it = [turn]), object.result))({ set it(given) { this.result = [(() => ${body})(), given]; } })`,
  (body) => `new (class extends (class { get it() ${body} }) { get it() { return [super.it]; } })().it`,
  (body) => `({ before: [turn], ...{ get it() ${body} }, after: {} })`,
  (body) => `(({ it, ...rest }) => [it, rest])({ a: [1], get it() ${body}, get b() { return [turn]; } })`,
  (body) => `Object.assign({}, { a: [1], get it() ${body} })`,
  (body) => `Object.entries({ a: [1], get it() ${body}, b: [2] })`,
  (body) => `new Proxy({}, { get: () => ${body} }).it`,
  (body) => `new Proxy(() => {}, { apply: (_, __, given) => [(() => ${body})(), given] })([1], [2])`,
  (body) => `new (new Proxy(class {}, { construct: () => ({ it: (() => ${body})() }) }))().it`,
];

/** @type {Position[]} */
const ITERATION = [
  (body) => `[...(function* () { const own = [turn]; yield own; yield (() => ${body})(); yield [own]; })()]`,
  (body) => `(function* () { yield* (function* () { yield (() => ${body})(); })(); })().next().value`,
  (body) => `((steps) => (steps.next(), steps.next((() => ${body})()).value))((function* () { const own = [turn]; return [yield, own]; })())`,
  (body) => `((steps) => (steps.next(), steps.return([1]).value))((function* () { try { yield; } finally { yield (() => ${body})(); } })())`,
  (body) => `(([first, , third]) => [first, third])({ [Symbol.iterator]: () => ({ n: 0, next() { return { value: this.n++ ? [turn] : (() => ${body})() }; } }) })`,
  (body) => `((all) => { for (const item of [[1], [2]]) all.push(item, item[0] > 1 ? 0 : (() => ${body})()); return all; })([])`,
  (body) => `((all) => { for (const key in { a: 1, ["k" + (turn % 50)]: 2 }) all[key] = key == "a" ? (() => ${body})() : [key]; return all; })({})`,
  (body) => `((all) => { for (const [key, item] of new Map([[[1], [2]]])) all.push((() => ${body})(), key, item); return all; })([])`,
  (body) => `new Set((function* () { yield [turn]; yield (() => ${body})(); })())`,
  (body) => `Object.fromEntries((function* () { yield ["a" + (turn % 9), [1]]; yield ["it", (() => ${body})()]; })())`,
];

/** Each runs `call` at least once. Its own result is kept too, unless the number of calls is the engine's choice. */
const CALLBACKS = [
  "[[1], [2]].map((item) => [item, call()])",
  "[[1], [2]].filter((item) => call())",
  "[[1], [2]].flatMap((item) => [[item], call()])",
  "[[1], [2]].reduce((all, item) => [all, call(), item], [])",
  "[[1], [2]].findLast((item) => !call())",
  "[[3], [1], [2]].sort((a, b) => (call(), a[0] - b[0]))",
  "['b' + turn, { toString: () => (call(), 'a') }, 'c'].toSorted().length",
  "Array.from({ length: 2 }, (_, index) => [index, call()])",
  "new Float64Array([3, 1, 2]).sort((a, b) => (call(), a - b)).map((item) => item / 2)",
  "[[1], { toString: () => (call(), 'two' + turn) }, [3]].join('-' + turn)",
  "new Map([[[1], [2]]]).forEach((item, key) => keep([call(), item, key]))",
  "('one two ' + turn + ' ü€').replace(/(?<word>[a-z]+) /g, (match, word) => (call(), word.toUpperCase()))",
  "('a-b-' + turn).replaceAll('-', (match, at) => (call(), '<' + at + '>'))",
  "('a,b,' + turn).split({ [Symbol.split]: (text) => [call(), text] })",
  "JSON.stringify({ a: [turn], b: { toJSON: () => (call(), ['b']) }, c: {} })",
  "JSON.stringify([{ a: 1 }, { a: [2] }], (key, item) => (call(), item), 1)",
  "JSON.parse('{\"a\":[1,{\"b\":\"text of some length\"}]}', (key, item) => (call(), item))",
  "`<${[turn]}|${{ [Symbol.toPrimitive]: () => (call(), 'p' + turn) }}|${[2]}>`",
  "('left ' + turn) + { valueOf: () => (call(), 1.5) } + [turn]",
  "(BigInt(turn) << 70n) * { valueOf: () => (call(), 3n ** 50n) }",
  "({ a: [1], [{ toString: () => (call(), 'key' + (turn % 9)) }]: [2], b: [3] })",
  "[turn] instanceof { [Symbol.hasInstance]: (item) => (call(), item.length) }",
  "Object.keys(new Proxy({ a: 1, b: 2 }, { ownKeys: () => (call(), ['b', 'a']) }))",
  "('text' + turn).padStart({ valueOf: () => (call(), 40) }, { toString: () => (call(), 'ü' + turn) })",
  "[[1], [2], [3]].slice({ valueOf: () => (call(), 1) })",
  "structuredClone({ a: [turn], get b() { call(); return new Map([[1, [2]]]); }, c: 'text' + turn })",
];

/** These take an async body. @type {Position[]} */
const ASYNC = [
  (body) => `await (async () => ${body})()`,
  (body) => `await Promise.resolve([turn]).then(async () => ${body}).finally(() => keep([turn]))`,
  (body) => `await Promise.all([[turn], (async () => ${body})(), { then: (resolve) => resolve([turn]) }])`,
  (body) => `await (async () => { throw await (async () => ${body})(); })().catch((thrown) => [thrown])`,
  (body) => `await (async (all) => { for await (const item of (async function* () { const own = [turn]; yield own;
    yield (async () => ${body})(); yield [own]; })()) all.push(item); return all; })([])`,
];

/** A constructor's body that allocates in its own frame, and leaves its result in the new object. @param {string} body */
function wrapped(body) {
  return `{ const own = [turn]; this.rows = []; for (let i = burst(); i--; ) this.rows[i & 7] = { i, own };
    this.result = [(() => ${body})(), this.rows, own]; }`;
}

/** @type {Position[]} */
const BUILT_INS = CALLBACKS.map((use) => (body) => `once(() => ${body}, (call) => ${use})`);

module.exports = { SYNC: [CALLS, CONSTRUCTORS, CONSTRUCTORS, ACCESSORS, ITERATION, BUILT_INS, BUILT_INS], ASYNC };
