const kept = {};
let reference;
const registry = new FinalizationRegistry((held) => {
  gc();
  console.log(held, reference.deref());
});

(function () {
  const withdrawn = {};
  registry.register({}, "dropped");
  registry.register(kept, "kept");
  registry.register({}, "withdrawn", withdrawn);
  registry.unregister(withdrawn);
  reference = new WeakRef(Symbol("target"));
})();

// The target of a new reference lasts until the jobs have run, and finalizers come after them.
gc();
Promise.resolve().then(() => console.log(reference.deref().description)); // expect: target
// expect: dropped undefined
