const later = (value) => new Promise((resolve) => setTimeout(resolve, 0, value));

// How many turns of the job queue pass before a promise settles.
async function turns(start) {
  let [count, isSettled] = [0, false];
  start().then(() => (isSettled = true));
  for (; !isSettled; count++) await null;
  return count;
}

async function main() {
  console.log(await turns(async () => 1), await turns(async () => Promise.resolve())); // expect: 1 3
  console.log(await turns(async () => await Promise.resolve())); // expect: 2
  console.log(await turns(async () => await { then: (resolve) => resolve() })); // expect: 3

  // The left operand is read before the suspension.
  let total = 0;
  await Promise.all([1, 2, 3].map(async (amount) => (total += await amount)));
  console.log(total, [total, await later(total++), total].join()); // expect: 3 3,3,4

  const failure = (promise) => promise.catch((error) => error.name);
  console.log(await failure((async ({ missing }) => {})())); // expect: TypeError
  const overridden = async () => { try { await Promise.reject(1); } finally { return await later("finally"); } };
  const kept = async (value) => { try { return value; } finally { value = await later("changed"); } };
  console.log(await overridden(), await kept("kept")); // expect: finally kept

  // Leaving a loop waits for the generator's cleanup.
  const events = [];
  async function* source() {
    try { yield 1; yield later(2); yield 3; } finally { events.push(await later("closed")); }
  }
  for await (const item of source()) if (events.push(item) === 2) break;
  console.log(events.join()); // expect: 1,2,closed

  // Requests queue up, and are answered in order.
  const queued = source();
  const results = await Promise.all([queued.next(), queued.next(), queued.return("end"), queued.next()]);
  console.log(results.map(({ value, done }) => `${value}:${done}`).join(" "));
  // expect: 1:false 2:false end:true undefined:true

  const readers = [];
  for await (const item of [later("a"), "b"]) readers.push(() => item);
  console.log(readers.map((read) => read()).join()); // expect: a,b
}
main();
