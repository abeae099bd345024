// Reading beyond a string's end finds what its prototypes hold, however hot the code is.
const at = (index) => "abc"[index];
for (let i = 0; i < 4000; i++) at(i % 5);
console.log(at(2), at(3), at(-1)); // expect: c undefined undefined
String.prototype[-1] = "before";
console.log(at(-1), at(4)); // expect: before undefined
String.prototype[4] = "after";
console.log(at(1), at(3), at(4)); // expect: b undefined after
