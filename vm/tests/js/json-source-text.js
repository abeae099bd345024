// A reviver sees the source text of each primitive that is still what was parsed.
const seen = [];
JSON.parse(' [ 1.50, "a\\u0062", { "k": 1, "0": -0, "k": [ true ] }, null, 7 ] ', function (key, value, { source }) {
  if (value === 1.5) this.splice(4, 1, 8, 9);
  seen.push(source ?? "none");
  return value;
});
console.log(seen.join(" "));
// expect: 1.50 "a\u0062" -0 true none none null none none
