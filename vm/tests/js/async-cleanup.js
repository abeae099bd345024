(async () => {
  const stack = new AsyncDisposableStack();
  stack.adopt("file", async (name) => console.log("closed", name));
  const moved = stack.move();
  console.log(stack.disposed, moved.disposed);
  // expect: true false
  // expect: closed file
  await moved.disposeAsync();

  async function* steps() {
    try { yield 1; } catch (error) { yield `caught ${error}`; } finally { console.log("finished"); }
  }
  const running = steps();
  await running.next();
  console.log(await running.throw("stop"));
  // expect: { value: 'caught stop', done: false }
  // expect: finished
  await running[Symbol.asyncDispose]();

  const { promise, resolve } = Promise.withResolvers();
  const timeout = setTimeout(resolve, 1, "woken");
  console.log(timeout.unref().hasRef(), timeout.ref().hasRef(), timeout.refresh() === timeout, await promise);
  // expect: false true true woken
  const immediate = setImmediate(() => console.log("never"));
  console.log(immediate.unref().hasRef(), immediate.ref().hasRef()); // expect: false true
  immediate[Symbol.dispose]();
  setTimeout(() => console.log("never"))[Symbol.dispose]();
  const before = performance.now();
  performance.mark("start");
  performance.clearMarks("start");
  try { performance.measure("span", "start"); } catch { console.log("no such mark", performance.now() >= before); }
  // expect: no such mark true
})();
