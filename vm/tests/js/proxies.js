function failure(action) {
  try { action(); } catch (error) { return error.name; }
}

const traps = [];
const spy = new Proxy({ a: 1 }, new Proxy({}, { get: (_, name) => (traps.push(name), Reflect[name]) }));
spy.b = { ...spy }.a;
console.log(traps.join()); // expect: ownKeys,getOwnPropertyDescriptor,get,set,getOwnPropertyDescriptor,defineProperty

// A read through a proxy is never cached.
let reads = 0;
const heir = Object.create(new Proxy({}, { get: () => ++reads }));
for (let i = 0; i < 5; i++) heir.anything;
console.log(reads); // expect: 5

const frozen = Object.freeze({ a: 1 });
const liar = new Proxy(frozen, { get: () => 2, has: () => false, ownKeys: () => [], isExtensible: () => true });
console.log([() => liar.a, () => "a" in liar, () => Object.keys(liar), () => Object.isExtensible(liar)].map(failure).join());
// expect: TypeError,TypeError,TypeError,TypeError

const { proxy, revoke } = Proxy.revocable(function (a) { return [a]; }, { apply: (target, _, args) => args.length });
console.log(proxy(1, 2), new proxy(7)[0]); // expect: 2 7
revoke();
console.log(typeof proxy, failure(proxy)); // expect: function TypeError

// A cycle through a proxy overflows the stack like any other recursion.
const loop = {};
Object.setPrototypeOf(loop, new Proxy(loop, {}));
console.log(failure(() => loop.missing)); // expect: RangeError

try { Object.assign(new Proxy({}, { set() {} }), { x: 1 }); } catch (error) { console.log(error.message); }
// expect: 'set' on proxy: trap returned falsish for property 'x'
