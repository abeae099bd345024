const attempt = (action) => { try { return action(); } catch (error) { return error.name; } };
const drive = (generator, ...inputs) =>
  [undefined, ...inputs].map((input) => JSON.stringify(generator.next(input).value)).join(" ");

// Half-built values survive a suspension.
function* partial() { return [1, yield "a", { key: yield "b", ...(yield "c") }, `${yield "d"}!`]; }
console.log(drive(partial(), 2, 3, { more: 4 }, 5)); // expect: "a" "b" "c" "d" [1,2,{"key":3,"more":4},"5!"]
function* operands(x) { return Math.max(x, yield x++, x) + x * (x = yield x) + x; }
console.log(drive(operands(2), 10, 100)); // expect: 2 3 410
function* compound() { let total = 1; total += yield (total = 50); return total; }
console.log(drive(compound(), 2)); // expect: 50 3

// A `finally` block can yield while a return or an exception waits.
function* guarded() { try { yield "body"; } finally { yield "cleanup"; } }
const [returning, throwing] = [guarded(), guarded()];
returning.next();
console.log(returning.return(7).value, returning.next()); // expect: cleanup { value: 7, done: true }
throwing.next();
console.log(throwing.throw(new RangeError()).value, attempt(() => throwing.next()), throwing.next().done);
// expect: cleanup RangeError true
console.log(guarded().return(1)); // expect: { value: 1, done: true }

// Delegation forwards all three methods.
function* inner() { try { yield 1; } catch (error) { return `caught ${error}`; } finally { closed++; } }
function* outer() { yield yield* inner(); }
let closed = 0;
const [thrownInto, abandoned] = [outer(), outer()];
thrownInto.next();
abandoned.next();
console.log(thrownInto.throw("it").value, abandoned.return().done, closed); // expect: caught it true 2

function* walk(depth) { if (depth) { yield* walk(depth - 1); yield depth; yield* walk(depth - 1); } }
console.log([...walk(3)].join("")); // expect: 1213121

// Parameters are bound at the call, and a running generator cannot be resumed.
console.log(attempt(() => (function* ({ missing }) {})())); // expect: TypeError
const reentrant = (function* () { reentrant.next(); })();
console.log(attempt(() => reentrant.next()), reentrant.next().done); // expect: TypeError true

// A suspended frame keeps its objects alive.
const holder = (function* () { for (const item of [{ id: 1 }, { id: 2 }]) yield [item, yield 0][0].id; })();
holder.next();
gc();
console.log(drive(holder, 0, 0)); // expect: 1 0 2
