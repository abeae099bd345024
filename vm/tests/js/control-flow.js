function trace(action) {
  const events = [];
  try { events.push(`=${action((event) => (events.push(event), event))}`); } catch (error) { events.push(`!${error}`); }
  return events.join(" ");
}

// A `finally` block keeps the waiting result, unless it leaves in a way of its own.
console.log(trace(() => { let x = 1; try { return x; } finally { x = 2; } })); // expect: =1
console.log(trace(() => { try { throw 1; } finally { return 2; } })); // expect: =2
console.log(trace(() => { out: try { return 1; } finally { break out; } return 2; })); // expect: =2
console.log(trace(() => { try { return 1; } finally { out: try { return 2; } finally { break out; } } })); // expect: =1
console.log(trace((note) => { try { throw 1; } finally { try { throw 2; } catch (error) { note(error); } } }));
// expect: 2 !1
console.log(trace((note) => {
  rows: for (const row of "abc") {
    try {
      do {
        try { if (row === "a") continue rows; if (row === "b") break; break rows; } finally { note(row); }
      } while (true);
      note("after");
    } finally { note("outer"); }
  }
})); // expect: a outer b after outer c outer =undefined

// An assignment whose value throws leaves the variable alone.
console.log(trace(() => { let x = "old"; try { x = [1, null.missing]; } catch {} return x; })); // expect: =old

// Loops close their iterators from the inside out, and the body's exception wins over that of `return`.
const endless = (close) => ({ [Symbol.iterator]: () => ({ next: () => ({}), return: () => (close(), {}) }) });
console.log(trace((note) => {
  for (const _ of endless(() => note("outer"))) for (const _ of endless(() => note("inner"))) return note("body");
})); // expect: body inner outer =body
console.log(trace(() => { for (const _ of endless(() => { throw "close"; })) throw "body"; })); // expect: !body
console.log(trace(() => { for (const _ of endless(() => { throw "close"; })) break; })); // expect: !close

// Cases are compared strictly, and `default` is tried last but falls through where it stands.
const choose = (value) => trace((note) => {
  switch (value) { case 0: note("zero"); default: note("default"); case 1: return "one"; case NaN: return "NaN"; }
});
console.log([-0, 1, "1", NaN].map(choose).join(", ")); // expect: zero default =one, =one, default =one, default =one
console.log(trace(() => { let x = 1; switch (x) { case (x = 2): return "new"; case 1: return "old"; } }));
// expect: =old

// `for...in` skips deleted and shadowed keys, while `for...of` follows an array's length.
const record = { b: 1, 2: 1, a: 1, 1: 1, __proto__: { inherited: 1, b: 1 } };
console.log(trace((note) => { for (const key in record) { note(key); delete record.a; } }));
// expect: 1 2 b inherited =undefined
const queue = [3];
console.log(trace((note) => { for (const item of queue) if (note(item)) queue.push(item - 1); }));
// expect: 3 2 1 0 =undefined
