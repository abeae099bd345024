// Seeded choices for the generators.

/** @param {number} seed */
function chooser(seed) {
  let state = Math.imul(seed + 1, 0x9e3779b1) | 1;
  const random = () => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 0) / 2 ** 32;
  };
  /** @type {<T>(items: readonly T[]) => T} */
  const pick = (items) => items[Math.floor(random() * items.length)];
  /** @type {<T>(most: number, make: () => T) => T[]} */
  const some = (most, make) => Array.from({ length: Math.floor(random() * (most + 1)) }, make);
  return { random, pick, some };
}

module.exports = { chooser };
