// Prints how much longer each task takes at ten times the size: `vm run --expose-gc benches/growth.js`.
const range = (n) => Array.from({ length: n }, (_, i) => i);
const scrambled = (n) => range(n).map((i) => (i * 7919) % n);

// Each task has the smaller of its two sizes, and a function that does the work at a given size.
const tasks = {
  "append to a string, and read it": [1e6, (n) => { let s = ""; for (let i = 0; i < n; i++) (s += "ab").charCodeAt(i); }],
  "slice a string away": [1e6, (n) => { for (let s = "x".repeat(n); s; s = s.slice(1)) s.charCodeAt(0); }],
  "shift": [1e6, (n) => { for (const queue = range(n); queue.length; ) queue.shift(); }],
  "unshift": [1e6, (n) => { for (const queue = []; queue.length < n; ) queue.unshift(n); }],
  "add and delete properties": [1e5, (n) => {
    const table = {};
    for (let i = 0; i < n; i++) table[`key${i}`] = i;
    for (let i = 0; i < n; i++) delete table[`key${i}`];
  }],
  "evict from a Map": [3e5, (n) => {
    const cache = new Map();
    for (let i = 0; i < n; i++) if (cache.set(i, i).size > n / 4) cache.delete(cache.keys().next().value);
  }],
  "sort": [1e5, (n) => scrambled(n).sort((a, b) => a - b)],
  "parse functions": [2e4, (n) => Function(range(n).map((i) => `function f${i}(a) { return a + ${i}; }`).join("\n"))()],
  "parse JSON": [1e5, (n) => JSON.parse(JSON.stringify(range(n).map((id) => ({ id, tags: ["a"] }))))],
  "keep 100 MiB, then 1 GiB": [16e5, (n) => { let last; for (let i = 0; i < n; i++) last = { last, a: i, b: i, c: i, d: i, e: i }; }],
};

function milliseconds(task, size) {
  gc();
  const start = performance.now();
  task(size);
  return performance.now() - start;
}

for (const [name, [size, task]] of Object.entries(tasks)) {
  const [small, large] = [milliseconds(task, size), milliseconds(task, 10 * size)];
  console.log(`| ${name} | ${small.toFixed(0)} ms | ${large.toFixed(0)} ms | ${(large / small).toFixed(1)} |`);
}
