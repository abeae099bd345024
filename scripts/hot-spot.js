// Counts the words of a generated text, and prints the commonest. One function takes most of the time:
//   vm run --profile scripts/hot-spot.js

function makeText(wordCount) {
  const syllables = ["pel", "lu", "cid", "ka", "ren", "to", "mi", "sol", "va", "dor"];
  const words = [];
  let seed = 7;
  const pick = () => syllables[(seed = (seed * 48271) % 2147483647) % syllables.length];
  for (let i = 0; i < wordCount; i++) words.push(pick() + pick() + pick());
  return words.join(" ");
}

// A Map would find the entry at once.
function findEntry(entries, word) {
  for (let i = 0; i < entries.length; i++) {
    if (entries[i].word === word) return entries[i];
  }
  return undefined;
}

function countWords(text) {
  const entries = [];
  for (const word of text.split(" ")) {
    const entry = findEntry(entries, word);
    if (entry) entry.count++;
    else entries.push({ word, count: 1 });
  }
  return entries;
}

const entries = countWords(makeText(60000)).sort((a, b) => b.count - a.count);
console.log(`${entries.length} different words; the commonest is "${entries[0].word}" (${entries[0].count} times)`);
