const attempt = (action) => { try { return action(); } catch (error) { return error.name; } };
const show = (...values) => values.map((value) => JSON.stringify(value)).join(" ");

const { a = 1, b = 2, c: { d } = { d: a + 10 }, ["e" + 1]: e, ...others } = { b: null, e1: 5, f: 6, 0: 7 };
console.log(show(a, b, d, e, others)); // expect: 1 null 11 5 {"0":7,"f":6}
const [first, , [nested] = "xy", ...tail] = [1, 2, undefined, , 5];
console.log(show(first, nested, tail), 0 in tail); // expect: 1 "x" [null,5] true
console.log(attempt(() => { const {} = null; }), attempt(() => { const [] = {}; })); // expect: TypeError TypeError
console.log(attempt(() => { const [early = late, late] = []; })); // expect: ReferenceError

// The source is read once, even if the pattern overwrites its variable.
function overwrite(node, pair) {
  let value, second;
  ({ next: node, value } = node);
  [pair, second] = pair;
  return show(node, value, pair, second);
}
console.log(overwrite({ value: 1, next: { value: 2 } }, [[3, 4], 5])); // expect: {"value":2} 1 [3,4] 5

function rotate(x, y, z) { [x, y, z] = [y, z, x]; return show(x, y, z); }
function moveIndex(list, i) { [i, list[i]] = [2, "here"]; return show(list); }
console.log(rotate(1, 2, 3), moveIndex([0, 0, 0], 0)); // expect: 2 3 1 [0,0,"here"]

// An iterator is closed only if the pattern leaves it unfinished.
function steps(length, use) {
  const events = [];
  const next = () => (events.push("next"), { done: length-- <= 0 });
  attempt(() => use({ [Symbol.iterator]: () => ({ next, return: () => (events.push("return"), {}) }) }));
  return events.join();
}
console.log(steps(3, ([]) => {}), steps(3, ([x, y]) => {})); // expect: return next,next,return
console.log(steps(1, ([x, y, z]) => {}), steps(2, ([...all]) => {})); // expect: next,next next,next,next
console.log(steps(3, ([{ missing }]) => {})); // expect: next,return

// A default can change the array that is being taken apart.
const growing = [undefined];
const [length = growing.push("added"), added] = growing;
console.log(length, added); // expect: 2 added

// The key comes first, then the target, the read and the default.
const order = [];
const note = (text, value) => (order.push(text), value);
({ [note("key", "k")]: note("target", {}).slot = note("default") } = { get k() { note("read"); } });
console.log(order.join(" ")); // expect: key target read default
