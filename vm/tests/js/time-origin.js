const sinceEpoch = performance.timeOrigin + performance.now();
console.log(Math.abs(sinceEpoch - Date.now()) < 60000); // expect: true
console.log(performance.timeOrigin === performance.timeOrigin); // expect: true
