// Nothing here depends on the system's time zone.
const iso = text => new Date(text).toJSON();

console.log(iso(8.64e15), iso(-8.64e15), iso(8.64e15 + 1));
// expect: +275760-09-13T00:00:00.000Z -271821-04-20T00:00:00.000Z null
console.log(iso("2024-02-29"), iso("2024-03-05T24:00+01:30"), iso("2024-13-01"));
// expect: 2024-02-29T00:00:00.000Z 2024-03-05T22:30:00.000Z null
console.log(iso("Tue, 5 March 2024 3:04 pm EST"), iso("3/5/99 10:00:01.5 GMT+0100 (note)"));
// expect: 2024-03-05T20:04:00.000Z 1999-03-05T09:00:01.500Z
console.log(iso("2024-03-05 10:00Z"), iso("5 Mar 2024 nonsense"), iso("words"));
// expect: 2024-03-05T10:00:00.000Z null null
console.log(new Date(Date.UTC(-1, 13, 31)).toUTCString(), Object.prototype.toString.call(new Date(0)));
// expect: Thu, 02 Mar 0000 00:00:00 GMT [object Date]

const noon = new Date(2024, 0, 31, 12, 5);
console.log(Date.parse(noon.toString()) === +noon, Date.parse("2024/1/31 12:05") === +noon); // expect: true true
noon.setMonth(1);
console.log(noon.toDateString(), noon.toLocaleString()); // expect: Sat Mar 02 2024 3/2/2024, 12:05:00 PM

const invalid = new Date(NaN);
console.log(invalid.setUTCHours(1), String(invalid), invalid.setUTCFullYear(1970, 0, 2));
// expect: NaN Invalid Date 86400000
