// Makes short random programs that end, and whose output the specification decides.
const { chooser } = require("./random.js");

const LITERALS = `0 1 2 -1 3 7 255 -0 0.5 -2.5 1e21 2147483647 -2147483648 4294967296 NaN Infinity "" "a" "1" "b" "length"
  "ü€" "0123456789abcdefghij" true false null undefined`.split(/\s+/);
const BINARY = "+ + - * / % & | ^ << >> >>> < <= > >= == != === !== && || ?? ,".split(" ");
const ASSIGNING = "= = = += -= *= |= >>>= &&= ||= ??=".split(" ");
const KEYS = "a b c d x length".split(" ");
const METHODS = "push pop shift unshift slice splice concat indexOf includes at reverse charAt charCodeAt substring".split(" ");

/** Shared by all programs in a file. `show` runs no getter, and `spend` bounds loops, calls and sizes. */
const PRELUDE = `var fuel, lines;
function spend() { if (--fuel < 0) throw "out of fuel"; return true; }
function small(value) { if ((typeof value == "string" || Array.isArray(value)) && value.length > 300) throw "too long"; return value; }
function show(value, depth = 0) {
  if (typeof value == "function") return "function";
  if (typeof value != "object" || !value) return Object.is(value, -0) ? "-0" : typeof value + ":" + String(value).slice(0, 60);
  if (value instanceof Error) return value.name;
  if (depth > 2) return "...";
  return "{" + Object.keys(value).slice(0, 12).map(key => {
    const own = Object.getOwnPropertyDescriptor(value, key);
    return key + "=" + ("value" in own ? show(own.value, depth + 1) : "accessor");
  }) + "}";
}
function log(value) { if (lines.length < 60) lines.push(show(value)); return value; }
function caught(error) { return error instanceof Error ? error.name : error; }
Function.prototype.toString = () => "function";
Array.prototype.toString = function () { return spend() && small(this.join()); };
function run(seed, program) {
  fuel = 1500, lines = [];
  try { program(); } catch (error) { lines.push("threw " + show(error)); }
  console.log(seed + " " + lines.join(" "));
}
`;

/** @param {number} seed @returns {string} */
function program(seed) {
  const { random, pick, some } = chooser(seed);
  let names = ["p", "q", "r", "list", "record", "typed"];
  /** @type {string[]} */
  let functions = [];
  let [made, place] = [0, { inLoop: false, inGenerator: false }];

  const fresh = () => `v${made++}`;
  /** @type {(added: string[], changes: Partial<typeof place>, make: () => string) => string} */
  const scoped = (added, changes, make) => {
    const saved = { names, functions, place };
    [names, place] = [[...names, ...added], { ...place, ...changes }];
    const text = make();
    ({ names, functions, place } = saved);
    return text;
  };
  const holder = () => pick(["list", "record", "record", "typed", `Object(${pick(names)})`]);
  const target = () =>
    pick([() => pick(names), () => pick(names), () => `${holder()}.${pick(KEYS.slice(0, 5))}`, () => `${holder()}[${pick(names)} & 7]`])();
  /** @type {(depth: number) => string} */
  const args = (depth) => some(4, () => (random() < 0.1 ? `...[${expression(depth)}]` : expression(depth))).join(", ");
  /** @type {(depth: number, parameters: string[], inGenerator: boolean) => string} */
  const body = (depth, parameters, inGenerator) =>
    scoped(parameters, { inLoop: false, inGenerator }, () => `{ spend(); ${statements(depth)} return ${expression(depth)}; }`);
  /** @type {(depth: number, names: string[]) => string} */
  const parameters = (depth, [first, second]) =>
    pick([() => `${first}, ${second}`, () => `${first}, ...${second}`, () => `{ a: ${first} } = record, ${second}`,
      () => `${first}, ${second} = ${scoped([first], { inGenerator: false }, () => expression(depth))}`])();
  /** @type {(depth: number) => string} */
  const lambda = (depth) => {
    const own = [fresh(), fresh()];
    const list = parameters(depth, own);
    return pick([() => `((${list}) => ${body(depth, own, false)})`, () => `(function (${list}) ${body(depth, own, false)})`])();
  };

  /** @param {number} depth @returns {string} */
  function expression(depth) {
    if (depth <= 0) return random() < 0.55 ? pick(names) : `(${pick(LITERALS)})`;
    const inner = () => expression(depth - 1 - Math.floor(random() * 2));
    return pick([
      () => `small((${inner()} ${pick(BINARY)} ${inner()}))`,
      () => `(${pick(names)} ${pick(BINARY.slice(2))} ${inner()})`,
      () => `(${inner()} ${pick(BINARY.slice(2))} ${pick(LITERALS)})`,
      () => `(${pick(["-", "+", "!", "~", "typeof ", "void "])}${inner()})`,
      () => `small(${target()} ${pick(ASSIGNING)} ${inner()})`,
      () => pick([`(${target()}++)`, `(--${target()})`]),
      () => `(${inner()} ? ${inner()} : ${inner()})`,
      () => `[${args(depth - 1)}]`,
      () => `({ ${some(3, () => pick([() => `${pick(KEYS.slice(0, 5))}: ${inner()}`, () => `...${inner()}`, () => `[${inner()} & 3]: ${inner()}`])())} })`,
      () => `${inner()}?.${pick(KEYS)}`,
      () => `${holder()}[${inner()}]`,
      () => `small(\`<\${${inner()}}|\${${inner()}}>\`)`,
      () => `small(${pick(["list", "list", `String(${inner()})`])}.${pick(METHODS)}?.(${args(depth - 2)}))`,
      () => `Math.${pick(["abs", "floor", "max", "min", "sqrt", "imul"])}(${args(depth - 2)})`,
      () => `${pick([...functions, "log"])}(${args(depth - 1)})`,
      () => `${lambda(depth - 2)}${pick(["(", ".call(record, ", ".bind(list, 1)("])}${args(depth - 2)})`,
      () => lambda(depth - 2),
      () => `([${target()} = ${inner()}, , ...${pick(names)}] = [${args(depth - 2)}])`,
      () => pick([`(delete record.${pick(KEYS)})`, `("${pick(KEYS)}" in ${holder()})`, `(${pick(names)} instanceof Array)`]),
      () => (place.inGenerator ? `(yield ${inner()})` : `log(${inner()})`),
      () => `log(${inner()})`,
    ])();
  }

  /** @param {number} depth @returns {string} */
  function statement(depth) {
    const value = () => expression(Math.min(depth + 1, 3));
    /** @type {(added?: string[], changes?: Partial<typeof place>) => string} */
    const block = (added = [], changes = {}) => scoped(added, changes, () => `{ ${statements(depth - 1)} }`);
    /** @type {(head: string, name: string) => string} */
    const loop = (head, name) => `${head} if (spend()) ${block([name], { inLoop: true })}`;
    /** @type {(text: string, name: string, list?: string[]) => string} */
    const declare = (text, name, list = names) => ((list === names ? (names = [...names, name]) : (functions = [...functions, name])), text);
    const name = fresh();
    const simple = [
      () => `log(${value()});`,
      () => `small(${target()} ${pick(ASSIGNING)} ${value()});`,
      () => declare(`${pick(["let", "let", "var"])} ${name} = ${value()};`, name),
      () => declare(`let { ${pick(KEYS)}: ${name} = ${value()} } = ${holder()};`, name),
      () => `if (${value()}) ${pick(place.inLoop ? ["break", "continue", "continue"] : [`log(${pick(names)})`, `return ${pick(names)}`])};`,
    ];
    if (depth <= 0) return pick(simple)();
    return pick([
      ...simple,
      () => `if (${value()}) ${block()} else ${block()}`,
      () => loop(`for (let ${name} = 0; ${name} < ${pick([2, 5, 20])}; ${name}++)`, name),
      () => loop(`for (let ${name} of ${pick(["list", "'ab'", "typed", "new Set(list)"])})`, name),
      () => loop(`for (let ${name} in { ...${holder()} })`, name),
      () => `do if (spend()) ${block([], { inLoop: true })} while (${value()} && fuel % 4);`,
      () => `switch (${value()}) { ${some(4, () => `case ${pick(LITERALS.slice(0, 8))}: ${block()} ${pick(["break;", ""])}`).join(" ")} default: ${block()} }`,
      () => `try ${block()} catch (${name}) { ${name} = caught(${name}); ${block([name])} }`,
      () => `try { ${block()} if (${value()}) throw ${value()}; } catch (error) { log(caught(error)); } finally ${block()}`,
      () => declare(`const ${name} = ${lambda(depth - 1)};`, name, functions),
      () => `for (const ${name} of (function* () ${body(depth - 1, [], true)})()) if (log(${name})) ${pick(["break", "continue"])};`,
      () => `class ${name} extends ${pick(["Object", "Array", "class { get x() { return log(this.a) } set x(value) { this.b = value } }"])} {
        a = ${scoped([], { inGenerator: false }, value)}; #hidden = 1; c() { this.#hidden++; ${body(depth - 1, [], false)} } }
        record = new ${name}(); log(record.c());`,
      () => pick([`Object.setPrototypeOf(record, { ${pick(KEYS)}: ${value()} });`, `record = { ...record };`, `list.length = ${pick([0, 1, 6])};`]),
    ])();
  }

  /** @type {(depth: number) => string} */
  const statements = (depth) => [statement(depth), ...some(2, () => statement(depth))].join("\n");
  const rounds = some(6, () => scoped([], {}, () => `try { ${statements(3)} } catch (error) { log(caught(error)); }`));
  return `run(${seed}, function () { ${pick(["", '"use strict";'])}
    var p = 1, q = "2", list = [1, 2, 3]; let r = 0.5, record = { a: 1, b: 2 }, typed = new ${pick(["Uint8", "Int32", "Float64", "Int8"])}Array(6);
    for (let round = 0; round < 3; round++) { ${rounds.join("\n")} }
    log([p, q, r, list, record, typed]); });\n`;
}

module.exports = { PRELUDE, program };
