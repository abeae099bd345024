const attempt = (action) => { try { return action(); } catch (error) { return error.name; } };
const warm = (action) => { for (let i = 0; i < 20; i++) action(); };

// `var` and functions are properties of the global object, while `let` and `const` are not.
var declared = 1;
let lexical = 2;
function hoisted() {}
console.log(globalThis.declared, globalThis.lexical, typeof globalThis.hoisted); // expect: 1 undefined function
console.log(delete declared, delete lexical, attempt(() => (0, eval)("var lexical")));
// expect: false false SyntaxError
const readBoth = () => `${declared} ${lexical}`;
warm(readBoth);
globalThis.declared = globalThis.lexical = 9;
console.log(readBoth()); // expect: 9 2

const [readLate, writeLate] = [() => late, () => (late = 1)];
console.log(attempt(readLate), attempt(writeLate), attempt(() => typeof late));
// expect: ReferenceError ReferenceError ReferenceError
const late = "ready";
console.log(readLate(), attempt(writeLate)); // expect: ready TypeError

// One read, warmed up again before each change to the name.
const read = () => attempt(() => changing);
function readAfter(change) { warm(read); change(); return read(); }
const define = (descriptor) => Object.defineProperty(globalThis, "changing", { configurable: true, ...descriptor });
console.log(read(), readAfter(() => (changing = "implicit"))); // expect: ReferenceError implicit
console.log(readAfter(() => define({ get: () => "getter" })), readAfter(() => define({ value: "data" })));
// expect: getter data
console.log(readAfter(() => delete changing), typeof changing); // expect: ReferenceError undefined
console.log(readAfter(() => (Object.prototype.changing = "inherited"))); // expect: inherited
console.log(readAfter(() => (0, eval)("var changing = 'eval'")), readAfter(() => delete changing));
// expect: eval inherited
console.log(readAfter(() => delete Object.prototype.changing)); // expect: ReferenceError

// Likewise for a strict write.
const write = () => attempt(() => { "use strict"; changing = "written"; return changing; });
function writeAfter(change) { define({ value: 0, writable: true }); warm(write); change(); return write(); }
console.log(writeAfter(() => define({ writable: false })), writeAfter(() => delete changing));
// expect: TypeError ReferenceError
console.log(writeAfter(() => define({ get: () => "getter", set() {} }))); // expect: getter

// A standard global can be replaced before its first use, but a constant one cannot.
WeakSet = "replaced";
undefined = NaN = 1;
console.log(WeakSet, delete globalThis.Reflect, typeof Reflect, undefined, NaN);
// expect: replaced true undefined undefined NaN
