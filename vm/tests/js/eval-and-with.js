const attempt = (action) => { try { return action(); } catch (error) { return error.name; } };
var where = "global";

// Only a direct `eval` sees local variables, and it can change them under a closure.
function scopes() { const where = "local"; return [eval("where"), (0, eval)("where"), eval?.("where")].join(); }
console.log(scopes()); // expect: local,global,global
function assigns(x) { const read = () => x; return [x + eval("x = 10"), read()].join(); }
console.log(assigns(1)); // expect: 11,10

// A sloppy `eval` declares a variable that hides an outer one until it is deleted.
function declares(source) {
  const read = () => where;
  for (let i = 0; i < 20; i++) read();
  eval(source);
  return read();
}
console.log(["var where = 'eval'", "", "let where = 1", "var where = 1; delete where"].map(declares).join());
// expect: eval,global,global,global
console.log(declares("'use strict'; var where = 1"), attempt(() => declares("var read"))); // expect: global SyntaxError
console.log(attempt(() => { eval("early"); let early; }), attempt(() => { const fixed = 1; eval("fixed++"); }));
// expect: ReferenceError TypeError

const readers = [];
for (let i = 0; i < 3; i++) readers.push(eval("() => i"));
console.log(readers.map((read) => read()).join()); // expect: 0,1,2

class Secret extends Array {
  #value = 7;
  constructor() { eval("super(2)"); this.made = eval("new.target.name"); }
  peek() { return eval("[this.#value, super.join('-'), this.made, arguments[0]]").join(); }
}
console.log(new Secret().peek("argument")); // expect: 7,-,Secret,argument

// The result is the value of the last statement that has one.
const sources = ["1; var unused", "1; if (false) 2", "try { 3 } finally { 4 }", "do { 5; break } while (true)"];
console.log(sources.map((source) => String(eval(source))).join()); // expect: 1,undefined,3,5

// `with` asks its object anew at each use.
const scope = {};
let read;
with (scope) read = () => where;
for (let i = 0; i < 20; i++) read();
scope.where = "object";
console.log(read()); // expect: object
scope[Symbol.unscopables] = { where: true };
console.log(read()); // expect: global
with ({ id: 3, method() { return this.id; } }) console.log(method()); // expect: 3
function initializes(object) { with (object) var x = 1; return `${x} ${object.x}`; }
console.log(initializes({}), initializes({ x: 0 })); // expect: 1 undefined undefined 1
