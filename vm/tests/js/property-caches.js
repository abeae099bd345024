const attempt = (action) => { try { return action(); } catch (error) { return error.name; } };
const warm = (action) => { for (let i = 0; i < 20; i++) action(); };

// One load, warmed up again before each change along the prototype chain.
const top = { x: "top" };
const middle = Object.create(top);
const object = Object.create(middle);
const load = (target) => target.x;
function loadAfter(change) { warm(() => load(object)); change(); return load(object); }
console.log(loadAfter(() => (top.x = "assigned")), loadAfter(() => (middle.x = "shadowed")));
// expect: assigned shadowed
console.log(loadAfter(() => Object.defineProperty(middle, "x", { get: () => "getter" }))); // expect: getter
console.log(loadAfter(() => delete middle.x), loadAfter(() => delete top.x)); // expect: assigned undefined
console.log(loadAfter(() => Object.setPrototypeOf(top, { x: "grafted" }))); // expect: grafted
console.log(loadAfter(() => Object.setPrototypeOf(middle, new Proxy({}, { get: () => "proxy" })))); // expect: proxy
console.log(loadAfter(() => (object.x = "own")), loadAfter(gc), loadAfter(() => delete object.x));
// expect: own own proxy

// A store that has learnt to add or overwrite a property must notice when it no longer may.
function storeAfter(own, change) {
  const store = Function("target", "'use strict'; target.x = 1; return target.x");
  const prototype = {};
  const make = () => Object.assign(Object.create(prototype), own);
  warm(() => store(make()));
  const target = make();
  change(target, prototype);
  return attempt(() => store(target));
}
const [accessor, readOnly] = [{ get: () => "accessor", set() {} }, { value: 0, writable: false }];
console.log(storeAfter({}, (_, prototype) => Object.defineProperty(prototype, "x", accessor))); // expect: accessor
console.log(storeAfter({}, (_, prototype) => Object.defineProperty(prototype, "x", readOnly))); // expect: TypeError
console.log(storeAfter({}, Object.preventExtensions), storeAfter({ x: 0 }, Object.seal)); // expect: TypeError 1
console.log(storeAfter({ x: 0 }, Object.freeze)); // expect: TypeError
console.log(storeAfter({ x: 0 }, (target) => Object.defineProperty(target, "x", accessor))); // expect: accessor

// A site that sees many shapes moves to the shared table, which is invalidated too.
const shared = { x: 1 };
const varied = Array.from({ length: 16 }, (_, i) => Object.assign(Object.create(shared), { [`key${i}`]: i }));
const total = () => varied.reduce((sum, item) => sum + item.x, 0);
warm(total);
shared.x = 2;
console.log(total()); // expect: 32

function Point() {}
const [make, isPoint, keys] = [() => new Point(), (it) => it instanceof Point, (it) => { for (it in it) return it; }];
const old = make();
warm(() => [isPoint(make()), keys(old)]);
Point.prototype.added = 1;
Point.prototype = { replaced: true };
console.log(isPoint(old), make().replaced, keys(old)); // expect: false true added
