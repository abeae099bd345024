async function main() {
  const later = (value) => new Promise((resolve) => resolve(Promise.resolve(value)));
  console.log((await Promise.all([later(1), 2, { then: (resolve) => resolve(3) }])).join()); // expect: 1,2,3
  console.log(await Promise.race([later("slow"), "quick"])); // expect: quick
  const reports = await Promise.allSettled([1, Promise.reject(2)]);
  console.log(reports.map(Object.values).join(" ")); // expect: fulfilled,1 rejected,2
  console.log(await Promise.any([Promise.reject(1), Promise.reject(2)]).catch((error) => error.errors.join())); // expect: 1,2
  console.log(await Promise.try((a) => a + 1, 1).finally(() => 5)); // expect: 2

  class Special extends Promise {}
  console.log(Special.resolve().then() instanceof Special); // expect: true

  // Resolving with a promise takes two turns more than resolving with a value.
  const order = [];
  later().then(() => order.push("adopted"));
  await [1, 2, 3].reduce((chain, turn) => chain.then(() => order.push(turn)), Promise.resolve());
  console.log(order.join()); // expect: 1,2,adopted,3

  // Requests are answered in order, however early they are made.
  async function* letters() {
    try {
      yield "a";
      yield* [later("b"), "c"];
    } finally {
      await console.log("closing"); // expect: closing
    }
  }
  const generator = letters();
  const answers = await Promise.all([generator.next(), generator.next(), generator.return(later("z")), generator.next()]);
  console.log(answers.map(({ value, done }) => `${value}:${done}`).join()); // expect: a:false,b:false,z:true,undefined:true
  console.log((await letters().return(later("early"))).value); // expect: early

  // A rejected item closes the plain iterator that gave it.
  function* failing() {
    try { yield Promise.reject("bad"); } finally { console.log("closed"); } // expect: closed
  }
  try { for await (const item of failing()); } catch (reason) { console.log(reason); } // expect: bad
}
main().catch((error) => console.log(String(error)));
