function* naturals() {
  try { for (let n = 0; ; n++) yield n; } finally { console.log("closed"); }
}

const squares = naturals().drop(1).filter((n) => n % 2).map((n) => n * n).take(3);
console.log(squares.toArray().join());
// expect: closed
// expect: 1,9,25
console.log(naturals().flatMap((n) => [n, n + 0.5]).find((n) => n > 1));
// expect: closed
// expect: 1.5
console.log(Iterator.concat([1], new Set([2, 3])).reduce((sum, n) => sum + n)); // expect: 6
console.log(Iterator.from({ next: () => ({ value: 4 }) }).some((n) => n === 4)); // expect: true

const reentrant = [1].values().map(() => reentrant.next());
try { reentrant.next(); } catch (error) { console.log(error.name, reentrant.next().done); } // expect: TypeError true

const rows = (iterator) => iterator.toArray().join(" ");
console.log(rows([1, 2, 3].values().chunks(2)), "|", rows([1, 2, 3].values().windows(2))); // expect: 1,2 3 | 1,2 2,3
console.log(rows([1].values().windows(2, "allow-partial")), [NaN, 1].values().includes(NaN, 1)); // expect: 1 false
console.log(rows(Iterator.zip([[1, 2], ["a"]], { mode: "longest", padding: [0, "-"] }))); // expect: 1,a 2,-
console.log(rows(Iterator.zipKeyed({ n: naturals(), letter: ["a", "b"] }).map(({ n, letter }) => letter + n)));
// expect: closed
// expect: a0 b1
