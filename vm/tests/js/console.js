const { log } = console;
class A { x = 1; #hidden = 2 };
class B extends A {};
log([-0, 1n, "it's", 'a\n\x01', '\ud800', Symbol('s')], new B(), B, async function f() {}, () => {});
// expect: [ -0, 1n, "it's", 'a\n\x01', '\ud800', Symbol(s) ] B { x: 1 } [class B extends A] [AsyncFunction: f] [Function (anonymous)]
log({ a: { b: { c: new A(), d: [], e: [1] } } }, Object.create(null));
// expect: { a: { b: { c: [A], d: [], e: [Array] } } } [Object: null prototype] {}
const ring = { get g() { throw 1 }, 'a-b': 1 };
ring.self = [ring];
log(ring, new Proxy({ a: 1 }, { get() { throw 1 } }));
// expect: <ref *1> { g: [Getter], 'a-b': 1, self: [ [Circular *1] ] } { a: 1 }
log(new Map([['a', new Set([1])]]), new Map([[1, 2]]).entries(), new WeakSet(), Promise.resolve(1));
// expect: Map(1) { 'a' => Set(1) { 1 } } [Map Entries] { [ 1, 2 ] } WeakSet { <items unknown> } Promise { 1 }
log(new Uint8Array(2), new ArrayBuffer(1), new Date(0), /a/g, Object('s'));
// expect: Uint8Array(2) [ 0, 0 ] ArrayBuffer { [Uint8Contents]: <00>, byteLength: 1 } 1970-01-01T00:00:00.000Z /a/g [String: 's']
log([1, , 3], Object.assign(new Array(2 ** 32 - 1), { 7: 1, k: 2 }));
// expect: [ 1, <1 empty item>, 3 ] [ <7 empty items>, 1, <4294967287 empty items>, k: 2 ]
log(Array.from({ length: 102 }, (_, index) => index));
// expect: [
// expect:    0,  1,  2,  3,  4,  5,  6,  7,  8,  9, 10, 11,
// expect:   12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23,
// expect:   24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34, 35,
// expect:   36, 37, 38, 39, 40, 41, 42, 43, 44, 45, 46, 47,
// expect:   48, 49, 50, 51, 52, 53, 54, 55, 56, 57, 58, 59,
// expect:   60, 61, 62, 63, 64, 65, 66, 67, 68, 69, 70, 71,
// expect:   72, 73, 74, 75, 76, 77, 78, 79, 80, 81, 82, 83,
// expect:   84, 85, 86, 87, 88, 89, 90, 91, 92, 93, 94, 95,
// expect:   96, 97, 98, 99,
// expect:   ... 2 more items
// expect: ]
log('alpha beta gamma delta epsilon zeta eta theta'.split(' '), { long: 'x'.repeat(60), more: 'y'.repeat(20) });
// expect: [
// expect:   'alpha',   'beta',
// expect:   'gamma',   'delta',
// expect:   'epsilon', 'zeta',
// expect:   'eta',     'theta'
// expect: ] {
// expect:   long: 'xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx',
// expect:   more: 'yyyyyyyyyyyyyyyyyyyy'
// expect: }
Error.stackTraceLimit = 0;
class Named extends Error { name = 'Named' };
log(new Named('n'), Object.assign(new RangeError('r', { cause: 1 }), { code: 2 }));
// expect: [Named: n] [RangeError: r] { code: 2, [cause]: 1 }
log('%s %s %d %i %f %j %O%c %% %x', 'a', { a: {} }, '3.5', '12px', '1e3x', ring.self.length, [1], 'css', 'rest');
// expect: a { a: {} } 3.5 12 1000 1 [ 1 ] % %x rest
log({ [Symbol.for('nodejs.util.inspect.custom')]: () => 'custom' });
// expect: custom
console.dir({ a: { b: 1 } }, { depth: 0 });
// expect: { a: [Object] }
console.count(), console.count(), console.countReset(), console.count();
// expect: default: 1
// expect: default: 2
// expect: default: 1
console.table([{ a: 1 }, { b: '日本' }, 3]);
// expect: ┌─────────┬───┬────────┬────────┐
// expect: │ (index) │ a │ b      │ Values │
// expect: ├─────────┼───┼────────┼────────┤
// expect: │ 0       │ 1 │        │        │
// expect: │ 1       │   │ '日本' │        │
// expect: │ 2       │   │        │ 3      │
// expect: └─────────┴───┴────────┴────────┘
