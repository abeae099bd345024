// A year with a sign and six digits is that year, whatever follows it.
for (const text of ["-000001-02-03 04:05Z", "+002024/3/5, 1:02 pm GMT+1", "-012345 10:00 UTC", "+2024-03-05 10:00Z"]) {
  console.log(new Date(text).toJSON());
  // expect: -000001-02-03T04:05:00.000Z
  // expect: 2024-03-05T12:02:00.000Z
  // expect: -012345-01-01T10:00:00.000Z
  // expect: 2024-03-05T10:00:00.000Z
}
console.log(new Date("+000012-03-04 00:00Z").toJSON(), Date.parse("-000000-01-01 00:00Z"));
// expect: 0012-03-04T00:00:00.000Z NaN
