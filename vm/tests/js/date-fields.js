// Local fields are both set and read in local time, so nothing here depends on the system's time zone.
const fields = (date, zone) =>
  ["FullYear", "Month", "Date", "Day", "Hours", "Minutes", "Seconds", "Milliseconds"].map((name) => date[`get${zone}${name}`]()).join();

const local = new Date(1999, 0, 31, 12, 59, 58, 999);
console.log(fields(local, ""), local.getYear(), local.toLocaleDateString(), local.toLocaleTimeString());
// expect: 1999,0,31,0,12,59,58,999 99 1/31/1999 12:59:58 PM
console.log(local.toTimeString().slice(0, 12), local - Date.UTC(1999, 0, 31, 12, 59, 58, 999) === local.getTimezoneOffset() * 60000);
// expect: 12:59:58 GMT true
local.setMilliseconds(1000), local.setSeconds(61), local.setMinutes(-1), local.setHours(37), local.setDate(0);
console.log(fields(local, "")); // expect: 1999,0,31,0,13,59,1,0
console.log((local.setFullYear(2024, 1, 30), fields(local, "")), (local.setYear(5), local.getFullYear()));
// expect: 2024,2,1,5,13,59,1,0 1905

const utc = new Date(NaN);
console.log(utc.getTime(), utc.setUTCDate(1), utc.setTime(-1.9), fields(utc, "UTC"));
// expect: NaN NaN -1 1969,11,31,3,23,59,59,999
utc.setUTCMilliseconds(1000), utc.setUTCSeconds(1, 2), utc.setUTCMinutes(61), utc.setUTCDate(31), utc.setUTCMonth(1);
console.log(fields(utc, "UTC"), utc.setTime(8.64e15 + 1)); // expect: 1970,2,3,2,1,1,1,2 NaN
console.log(Number.isInteger(Date.now()), Date.now() > Date.UTC(2020)); // expect: true true
