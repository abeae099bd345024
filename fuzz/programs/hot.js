// Makes programs that run hot on steady values, and then meet other types, shapes and prototypes.
const { chooser } = require("./random.js");

const ODD_VALUES = `-0 0.5 -1 -7 2147483647 -2147483648 4294967295 1e21 NaN Infinity "" "3" "ü€" true null undefined [2] ({})`.split(" ");
const OPERATORS = "+ + - - * / % & | ^ << >> >>>".split(" ");
const COMPARISONS = "< <= > >= == != === !==".split(" ");
const TESTS = "isNaN isFinite Number.isNaN Number.isFinite Number.isInteger Number.isSafeInteger Array.isArray".split(" ");
const TYPED = "Int8 Uint8 Uint8Clamped Int16 Uint16 Int32 Uint32 Float32 Float64".split(" ");
const PATTERNS = String.raw`/(a|b)*c/ /\d+?(\d)$/ /(?=(\w+))\1!/ /[^a]{2,3}b/i /(?<!a)\b./ /^(?:(a)|b|€)+?$/m /.*1(.{0,2})/`.split(" ");

const PRELUDE = `var sum;
function mix(value) {
  const text = Object.is(value, -0) ? "-0" : typeof value == "object" || typeof value == "function" ? typeof value : String(value).slice(0, 40);
  for (let i = 0; i < text.length; i++) sum = (sum * 31 + text.charCodeAt(i)) | 0;
}
function small(value) { return typeof value == "string" ? value.slice(0, 20) : value; }
function run(seed, program) {
  const { steps, surprises, state } = program(), sums = [];
  for (let round = 0; round <= surprises.length; round++) {
    sum = 0;
    for (let i = 0; i < (round ? 150 : 900); i++) {
      for (const step of steps) try { mix(step(i, state.x, state.y)); } catch (error) { mix(error?.name ?? error); }
    }
    sums.push(sum);
    try { surprises[round]?.(); } catch (error) { sums.push(error.name); }
  }
  console.log(seed + " " + sums.join(" "));
}
`;

/** @param {number} seed @returns {string} */
function program(seed) {
  const { random, pick, some } = chooser(seed);
  let [callable, loops] = [0, 0];
  const variable = () => pick(["a", "b", "t", "u", "t", "u", "shared"]);
  const holder = () => pick(["point", "point", "other", "shapes[i % shapes.length]", "new Point(a, t)", "new Child(u)", "({ x: t, y: a })"]);
  const index = () => pick(["i & 7", "i & 7", "i % 11", "t & 3", "2", "a"]);
  const list = () => pick(["list", "list", "typed", "floats", "[a, t, u]"]);

  /** @type {(depth: number) => string} */
  const condition = (depth) =>
    pick([
      () => `${value(depth)} ${pick(COMPARISONS)} ${value(depth)}`,
      () => `i % ${pick([2, 3, 50, 700])} == 1`,
      () => value(depth),
      () => `typeof ${variable()} ${pick(["==", "!=="])} "${pick(["number", "string", "object", "undefined"])}"`,
      () => `${holder()} instanceof ${pick(["Point", "Child"])}`,
      () => `${variable()} == null`,
    ])();

  /** @param {number} depth @returns {string} */
  function value(depth) {
    if (depth <= 0) return pick([variable, variable, () => "i", () => pick(["1", "2", "3", "31", "0", "255", "1.5", "65537"])])();
    const inner = () => value(depth - 1 - Math.floor(random() * 2));
    return pick([
      () => `small(${inner()} ${pick(OPERATORS)} ${inner()})`,
      () => `(${inner()} ${pick(OPERATORS.slice(2))} ${inner()})`,
      () => `((${inner()} ${pick(["*", "-"])} ${pick(["31", inner()])} + ${inner()}) | 0)`,
      () => `(${pick(["-", "~", "+", "!"])} ${inner()})`,
      () => `(${condition(depth - 1)} ? ${inner()} : ${inner()})`,
      () => `${holder()}.${pick(["x", "y", "x", "z", "area", "inherited"])}`,
      () => `${holder()}.${pick(["plus", "scaled"])}?.(${inner()})`,
      () => `${list()}[${index()}]`,
      () => `${pick([list(), "text"])}.length`,
      () => `text.${pick(["charCodeAt", "charAt"])}(${index()})`,
      () => `${pick(PATTERNS)}.exec(text + small(${variable()}))?.join()`,
      () => `Math.${pick(["abs", "floor", "sqrt", "round", "ceil", "sign", "fround"])}(${inner()})`,
      () => `Math.${pick(["min", "max", "imul"])}(${inner()}, ${inner()})`,
      () => `${pick(TESTS)}(${pick([inner, variable, list, holder])()})`,
      () => `text[${index()}]`,
      () => `(${variable()}${pick(["++", "--"])})`,
      () => `((c) => ${pick(["c", "t = c", "c - u"])})(${inner()})`,
      () => `${pick(["second", "forwards", "count"])}(${some(3, inner)})`,
      () => (callable ? `step${Math.floor(random() * callable)}${pick(["(", ".call(null, "])}i, ${inner()}, b)` : "i"),
    ])();
  }

  /** @param {number} depth @returns {string} */
  function statement(depth) {
    const block = () => `{ ${[statement(depth - 1), ...some(2, () => statement(depth - 1))].join(" ")} }`;
    const simple = [
      () => `${variable()} = ${value(2)};`,
      () => `${variable()} ${pick(OPERATORS.slice(2))}= ${value(2)};`,
      () => `${holder()}.${pick(["x", "y", "z", "area"])} = ${value(2)};`,
      () => `${list()}[${pick(["i & 7", "i % 11", "t & 15"])}] = ${value(2)};`,
      () => `if (list.push(${value(1)}) > 10) u = list.pop();`,
      () => `[t, u] = [${value(1)}, t];`,
      () => `mix(${value(3)});`,
    ];
    if (depth <= 0) return pick(simple)();
    const counter = `k${loops++}`;
    return pick([
      ...simple,
      () => `if (${condition(2)}) ${block()} else ${block()}`,
      () => `if (${condition(1)}) ${pick(["return", "throw"])} ${value(1)};`,
      () => `for (let ${counter} = 0; ${counter} < ${pick([2, 3, "i % 4"])}; ${counter}++) { u = ${counter} + t % 9; if (${condition(1)}) ${pick(["break", "continue"])}; ${block()} }`,
      () => `for (const ${counter} of [a, i]) { t = ${counter}; ${block()} }`,
      () => `switch (${value(1)}) { case 0: ${block()} case 1: case 2: ${block()} break; case 4: default: ${block()} }`,
      () => `try ${block()} catch { mix(t); } finally ${block()}`,
    ])();
  }

  const steps = Array.from({ length: 3 }, (_, number) => {
    callable = Math.min(number, 1);
    const body = [statement(number ? 2 : 1), ...some(number ? 3 : 1, () => statement(number ? 2 : 0))].join(" ");
    return `function step${number}(i, a, b) { ${pick(['"use strict";', ""])} let t = i, u = 1; ${body} return ${value(2)}; }`;
  });
  const odd = () => pick(ODD_VALUES);
  const surprise = () =>
    pick([
      () => `state.${pick(["x", "y"])} = ${odd()}`,
      () => `state.${pick(["x", "y"])} = ${odd()}`,
      () => `${pick(["point.x", "other.y", "shared", "list[3]", "Point.prototype.inherited", "Point.prototype.z"])} = ${odd()}`,
      () => `delete ${pick(["point.y", "list[2]", "Point.prototype.plus", "Point.prototype.inherited"])}`,
      () => `${pick(["Point.prototype", "Child.prototype", "point"])}.${pick(["plus", "scaled"])} = (n) => n ^ 5`,
      () => `Object.${pick(["freeze", "seal", "preventExtensions"])}(${pick(["point", "list", "Point.prototype"])})`,
      () => `Object.setPrototypeOf(${pick(["point", "Child.prototype", "list"])}, { __proto__: Array.prototype, z: 9, 9: 4, plus: (n) => -n })`,
      () => `Object.defineProperty(${pick(["point", "Point.prototype"])}, "${pick(["x", "z"])}", { get: () => shared++, set(v) { shared = v; }, configurable: true })`,
      () => `Point.prototype = { scaled: () => 8 }`,
      () => `shapes.push({ y: 1, x: 2 }, { z: 1, x: 3 }, { w: 0, x: 4 }, [], "text")`,
      () => `${pick(["list", "typed"])} = new ${pick(TYPED)}Array(${pick([3, 12])})`,
      () => pick(["typed.buffer.resize(8)", "list.length = 2"]),
      () => `text = ${pick(['"€b" + text.repeat(4)', '""', '"aab12".repeat(9).slice(3, 40)'])}`,
    ])();
  return `run(${seed}, () => {
  function Point(x, y) { this.x = x; this.y = y; }
  Object.assign(Point.prototype, { inherited: 3, plus(n) { return this.x - -n; }, scaled(n) { return new Point(this.x * n, this.y).x; } });
  Object.defineProperty(Point.prototype, "area", { get() { return this.x * this.y; }, set(n) { this.y = n; } });
  class Child extends Point { #own = 2; constructor(x) { super(x, 1); this.z = x; } plus(n) { return super.plus(n) * this.#own; } }
  function second() { return arguments[1]; }
  function forwards() { return second.apply(this, arguments); }
  const count = (...all) => all.length;
  let shared = 1, point = new Point(1, 2), other = { y: 0.5, x: 7 }, shapes = [point, new Child(3)], text = "abc 123 bca!";
  let list = [1, 2, 3, 4, 5, 6, 7, 8], floats = new Float64Array(8), typed = new ${pick(TYPED)}Array(new ArrayBuffer(64, { maxByteLength: 64 }), 0, 8);
  const state = { x: ${pick(["5", "5", "2.5", "100000"])}, y: 3 };
  ${steps.join("\n  ")}
  return { state, steps: [step0, step1, step2], surprises: [${Array.from({ length: 4 }, () => `() => ${surprise()}`).join(", ")}] };
});
`;
}

module.exports = { PRELUDE, program };
