const log = [];
const resource = (name) => ({ [Symbol.dispose]: () => log.push(name) });

const stack = new DisposableStack();
stack.use(resource("used"));
stack.adopt("adopted", (name) => log.push(name));
stack.defer(() => { throw "second"; });
stack.defer(() => { throw "first"; });
try {
  using moved = stack.move();
} catch ({ error, suppressed }) {
  console.log(error, suppressed, log.splice(0).join(), stack.disposed); // expect: second first adopted,used true
}

const target = {};
const registry = new FinalizationRegistry(() => {});
for (let i = 0; i < 40; i++) registry.register(target, i, i % 2 ? target : log);
console.log(registry.unregister(target), registry.unregister(target), registry.unregister(log)); // expect: true false true
console.log(new WeakRef(target).deref() === target); // expect: true

(async () => {
  {
    await using later = new AsyncDisposableStack();
    later.use(resource("plain"));
    later.use(null);
    later.defer(async () => log.push(await "awaited"));
  }
  console.log(log.join()); // expect: awaited,plain
})();
