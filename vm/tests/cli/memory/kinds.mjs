// Holds objects in every possible way, with a different class for each way.
class Visit {}
class Special extends Visit {}
const make = (name) => new ((0, eval)(`(class ${name} {})`))();

const visits = Array.from({ length: 1000 }, () => new Visit());
const map = new Map([[make("MapKey"), make("MapValue")]]);
const set = new Set([make("Member")]);
const key = {};
const weakMap = new WeakMap([[key, make("WeakValue")], [{}, make("Lost")]]);
const target = make("Target");
const weakRef = new WeakRef(target);
const counter = ((shared) => ({ get: () => shared, set: (value) => (shared = value) }))(make("Captured"));
const generator = (function* (local) { yield; return local; })(make("Yielded"));
generator.next();
const pending = new Promise(() => {});
(async (waiting) => { await pending; return waiting; })(make("Awaited"));
setTimeout((argument) => argument, 1e6, make("Timed")).unref();
const bound = function () {}.bind(make("Bound"));
const proxy = new Proxy(make("Proxied"), {});
const secrets = new (class Vault { #hidden = make("Private"); })();
const buffer = new Uint8Array(1 << 20);
const others = [new Special(), new TypeError(), new Date(), 10n ** 30n, map.keys(), [].values().map(Number), new Boolean()];
const text = ["hunter2", "hunter2".repeat(9).slice(1), /hunter2/, Symbol("hunter2"), { ["hunter" + 2]: {} }, "\ud800\"\n"];

(function (onStack) {
  console.takeHeapSnapshot();
  return onStack;
})(make("Local"));
// Both of these move the start of an array's storage.
for (let count = 0; count < 10; count++) visits.shift();
visits.unshift(...Array.from({ length: 500 }, () => new Visit()));
