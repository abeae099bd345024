const items = [5, , 12, 8, 130];
const isLarge = (item) => item > 10;
console.log(items.find(isLarge), items.findIndex(isLarge), items.findLast(isLarge), items.findLastIndex(isLarge));
// expect: 12 2 130 4
console.log(items.findIndex((item) => item === undefined), [].find(isLarge), [1].findLastIndex(isLarge));
// expect: 1 undefined -1
console.log([...items.keys()].join(), [...items.entries()].join(" ")); // expect: 0,1,2,3,4 0,5 1, 2,12 3,8 4,130
console.log(items.reduceRight((text, item, index) => `${text} ${index}:${item}`, "from the end"));
// expect: from the end 4:130 3:8 2:12 0:5
console.log(items.toSorted(), items.toSorted((a, b) => b - a), items.length);
// expect: [ 12, 130, 5, 8, undefined ] [ 130, 12, 8, 5, undefined ] 5
console.log([1, null, { toLocaleString: () => "local" }, "a"].toLocaleString()); // expect: 1,,local,a
console.log([[], new Proxy([], {}), Array.prototype, { length: 0 }, new Uint8Array()].map(Array.isArray));
// expect: [ true, true, true, false, false ]
console.log([1, 2].values().every((item) => item < 3), [1, 2].values().every((item, index) => index < 1));
// expect: true false
[7].values().forEach((item, index) => console.log(item, index)); // expect: 7 0

class Countdown extends Iterator {
  return() { console.log("closed"); return {}; } // expect: closed
}
new Countdown()[Symbol.dispose]();
const tagged = new Countdown();
tagged[Symbol.toStringTag] = "Countdown";
console.log(String(tagged), String(new Countdown()), Object.hasOwn(tagged, Symbol.toStringTag));
// expect: [object Countdown] [object Iterator] true
