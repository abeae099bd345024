// Makes programs that allocate enough to be collected on their own, from every kind of frame. Each holds new values
// across the allocations, stores some in old objects, and prints a digest of all that it read back.
const { ASYNC, SYNC } = require("./positions.js");
const { chooser } = require("./random.js");

/** About 8 MiB of small objects, which fills the nursery several times. */
const OBJECTS_PER_PROGRAM = 120_000;
/** How many positions are nested. */
const DEPTH = 3;

const PRELUDE = `var turn, junk, made, state, digest, stores, queue = Promise.resolve();
function draw(limit) { state = (Math.imul(state, 1103515245) + 12345) >>> 0; return (state >>> 8) % limit; }
function burst() { const count = draw(400) ? draw(6) : draw(20000); made += count + 8; return count; }
function mix(number) { digest = (Math.imul(digest, 31) + number) | 0; }
function read(value, depth = 0) {
  if (typeof value == "function") return value.name == "held" ? read(value(), depth + 1) : mix(1);
  if (typeof value != "object" || !value) {
    const text = String(value);
    for (let at = 0; at < text.length; at += 1 + (text.length >> 4)) mix(text.charCodeAt(at));
  } else if (depth > 5) mix(2);
  else if (value instanceof Error) read(value.message), read(value.cause, depth + 1);
  else if (value instanceof RegExp || value instanceof Date) read(value.source ?? +value);
  else if (value instanceof Map || value instanceof Set) for (const entry of value) read(entry, depth + 1);
  else for (const key of Object.keys(value).slice(0, 10)) read(key), read(value[key], depth + 1);
  return value;
}
function once(body, use) {
  let result;
  return [use(() => (result ??= [body()])), result];
}
function keep(value) {
  const [slot, { list, record, map, weak, keys, pending, variable }] = [draw(32), stores];
  switch (draw(8)) {
    case 0: read(list[slot]), (list[slot] = value); break;
    case 1: read(record["key" + slot]), slot & 1 ? (record["key" + slot] = value) : delete record["key" + (slot + 1)]; break;
    case 2: read(record.field), (record.field = value); break;
    case 3: read(map.get(slot)), map.delete(slot), map.set(slot, value); break;
    case 4: read(weak.get(keys[slot])), weak.set((keys[slot] = {}), value); break;
    case 5: read(pending[stores.id - 5]), delete pending[stores.id - 5], (pending[stores.id++] = value); break;
    case 6: read(variable(value)); break;
    case 7: list.push(value), read(list.shift()), slot || list.unshift(list.pop()), slot & 7 || list.copyWithin(1, 20); break;
  }
  return value;
}
function run(seed, round) {
  queue = queue.then(async () => {
    let shared;
    const variable = (value) => [shared, (shared = value)][0];
    stores = { list: Array(32).fill(0), record: {}, map: new Map(), weak: new WeakMap(), keys: [], pending: {}, id: 0, variable };
    for (turn = made = digest = 0, state = seed; made < ${OBJECTS_PER_PROGRAM}; turn++) read(await round());
    console.log(seed + " " + turn + " " + digest);
  }).catch((error) => console.log("program " + seed + " threw " + error));
}
`;

/** Expressions that allocate. `N` stands for a small whole number. */
const VALUES = `[N, [N]]
{ x: N, y: [N] }
{ ["key" + (N % 40)]: N + 0.5 }
"text number " + N
("a longer text, so that a slice shares it " + N).slice(3)
("ü€" + N).repeat(90).slice(7, 40)
BigInt(N) << 80n
new Map([[N, [N]]])
new Set(["s" + N, N])
new Uint16Array([N, 2, 3])
new Array(N % 30).fill([N])
((it) => function held() { return it; })([N])
((it) => (it = [it], function held() { return it; }))(N)
Object.assign(Object.create({ inherited: [N] }), { own: [N] })
new (class { a = [N]; b = "b" + N; })()
new Date(N)
new RegExp("a{" + (N % 5) + "}")
/(\\d)(\\d)?/.exec("n" + N)
new Error("e" + N, { cause: [N] })
Symbol("s" + N)
("a,b," + N).split(",")
JSON.parse('{"n":[' + N + "]}")
N % 997 ? [N] : new Array(40000).fill([N], 0, 3)`.split("\n");

/** @param {number} seed @returns {string} */
function program(seed) {
  const { random, pick, some } = chooser(seed);
  const value = (number = "turn") => `(${pick(VALUES).replace(/\bN\b/g, number)})`;

  /** A block that holds new values across `inner`, and allocates in its own frame. @type {(inner: string) => string} */
  const block = (inner) => {
    const churn = () => `for (let i = burst(); i--; ) junk = ${random() < 0.7 ? pick(["[i]", "{ i, junk: [] }"]) : value("(i + 1)")};`;
    const locals = [value(), ...some(3, value)].map((made, index) => `v${index} = ${made}`);
    const uses = locals.map((_, index) => `${pick(["read", "keep"])}(v${index})`);
    return `{ ${pick(["let", "const", "var"])} ${locals.join(", ")}; ${churn()}
      const inner = [${value()}, ${inner}, ${value()}]; ${churn()} ${uses.join("; ")}; return ${pick(["", "keep"])}(read(inner)); }`;
  };

  /** @type {(depth: number, isAsync: boolean) => string} */
  const nested = (depth, isAsync) => {
    if (depth === 0) return value();
    const staysAsync = isAsync && random() < 0.4;
    let position;
    // Some positions are classes, and the code inside them is strict.
    do position = pick(staysAsync ? ASYNC : pick(SYNC));
    while (depth < DEPTH && /with \(|arguments\[0\]/.test(position("")));
    return position(block(nested(depth - 1, staysAsync)));
  };

  return `run(${seed}, async () => [\n${[0, ...some(3, () => 0)].map(() => nested(DEPTH, true)).join(",\n")}]);\n`;
}

module.exports = { PRELUDE, program };
