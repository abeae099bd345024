// Wraps every built-in function, and evaluates to a function that lists those that have not been called since.
(() => {
  const { apply, construct, defineProperty, getOwnPropertyDescriptor, getPrototypeOf, ownKeys } = Reflect;
  const unreachable = {
    ArrayIterator: [].values(),
    StringIterator: ""[Symbol.iterator](),
    MapIterator: new Map().keys(),
    SetIterator: new Set().keys(),
    RegExpStringIterator: "".matchAll(/./g),
    IteratorHelper: [].values().drop(0),
    WrappedIterator: Iterator.from({ next() {} }),
    GeneratorFunction: function* () {},
    AsyncFunction: async () => {},
    AsyncGeneratorFunction: async function* () {},
    Timeout: setTimeout(() => {}),
    Immediate: setImmediate(() => {}),
  };
  const paths = new Map([[globalThis, "globalThis"]]);
  for (const name in unreachable) paths.set(getPrototypeOf(unreachable[name]), name);

  const places = [];
  for (const [object, path] of paths) {
    const reach = (value, name) => Object(value) === value && !paths.has(value) && paths.set(value, `${path}.${name}`);
    for (const key of ownKeys(object)) {
      const descriptor = getOwnPropertyDescriptor(object, key);
      for (const part of ["value", "get", "set"]) {
        reach(descriptor[part], part === "value" ? String(key) : `${part} ${String(key)}`);
        // These stay unwrapped: a direct eval needs the real `eval`, and built-ins compare `constructor` by identity.
        const staysReal = key === "eval" || key === "constructor" || !descriptor.configurable;
        if (typeof descriptor[part] === "function" && !staysReal) places.push({ object, key, part, real: descriptor[part] });
      }
    }
    reach(getPrototypeOf(object), "__proto__");
  }

  const records = new Map();
  const watch = (real) => {
    const record = { path: paths.get(real), isCalled: false };
    record.proxy = new Proxy(real, {
      apply: (_, self, args) => ((record.isCalled = true), apply(real, self, args)),
      construct: (_, args, target) => ((record.isCalled = true), construct(real, args, target === record.proxy ? real : target)),
    });
    return record;
  };
  for (const { real } of places) if (!records.has(real)) records.set(real, watch(real));
  const all = [...records.values()];
  const changes = places.map(({ object, key, part, real }) => [object, key, { [part]: records.get(real).proxy }]);
  for (let index = 0; index < changes.length; index++) apply(defineProperty, undefined, changes[index]);
  for (let index = 0; index < all.length; index++) all[index].isCalled = false;

  // Scripts may replace any built-in, so this function calls none.
  return () => {
    let lines = "";
    for (let index = 0; index < all.length; index++) if (!all[index].isCalled) lines += all[index].path + "\n";
    return lines;
  };
})();
