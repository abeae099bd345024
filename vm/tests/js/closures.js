const attempt = (action) => { try { return action(); } catch (error) { return error.name; } };
const results = (make) => { const found = []; make((read) => found.push(read)); return found.map(attempt).join(); };

// Each iteration has its own `let`, which is copied before the update runs.
console.log(results((keep) => { for (var i = 0; i < 3; i++) keep(() => i); })); // expect: 3,3,3
console.log(results((keep) => { for (let i = 0; i < 3; i++) keep(() => i); })); // expect: 0,1,2
console.log(results((keep) => { for (let i = 0; i < 5; i++) { keep(() => i); i++; } })); // expect: 1,3,5
console.log(results((keep) => { for (let i = 0; i < 3; keep(() => i), i++); })); // expect: 1,2,3
console.log(results((keep) => { for (let i = 0, _ = keep(() => i); i < 3; i++); })); // expect: 0
console.log(results((keep) => { for (const key in { a: 1, b: 2 }) keep(() => key); })); // expect: a,b

// A closure sees a value that arrives after it was made, and a dead zone that never ended.
console.log(results((keep) => { keep(() => late); const late = "late"; })); // expect: late
console.log(results((keep) => {
  for (const i of [0, 1, 2]) {
    keep(() => value);
    if (i === 1) continue;
    let value = i;
  }
})); // expect: 0,ReferenceError,2
console.log(results((keep) => { switch (1) { case 0: let skipped; case 1: keep(() => typeof skipped); } }));
// expect: ReferenceError

// Siblings share a variable, even through functions that do not use it and have yet to run.
function account(balance) {
  return { deposit: () => () => (amount) => (balance += amount), read: () => balance };
}
const [mine, yours] = [account(1), account(100)];
gc();
mine.deposit()()(5);
console.log(mine.read(), yours.read()); // expect: 6 100

// Defaults have a scope of their own, and a sloppy function's `arguments` aliases its parameters.
function shadowed(x, read = () => x) { var x = "body"; return `${read()} ${x}`; }
console.log(shadowed("parameter")); // expect: parameter body
function aliased(x) { return () => { x++; arguments[0] *= 10; return x; }; }
function separate(x) { "use strict"; return () => { x++; arguments[0] *= 10; return x; }; }
console.log(aliased(1)(), separate(1)()); // expect: 20 2

// A function expression's own name cannot be assigned.
console.log((function own() { (() => (own = 1))(); return typeof own; })()); // expect: function
console.log(attempt(function own() { "use strict"; (() => (own = 1))(); })); // expect: TypeError
