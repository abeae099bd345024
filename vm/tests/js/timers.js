const order = [];
const timers = Array.from({ length: 12 }, (_, index) => setTimeout(() => order.push(index), 1));
clearTimeout(timers[0]), clearTimeout(+timers[5]), timers[11].close();
setTimeout(console.log, 1e6, 'never').unref();
let rounds = 0;
const interval = setInterval(() => {
  if (++rounds < 3) return;
  clearInterval(interval);
  console.log(order.join());
  setImmediate(() => queueMicrotask(() => console.log('between immediates')));
  clearImmediate(setImmediate(console.log, 'never'));
  setImmediate(console.log, 'last', rounds);
}, 1);
performance.mark('start', { startTime: 1 });
console.log(performance.measure('span', { start: 'start', end: 3 }).duration);
// expect: 2
// expect: 1,2,3,4,6,7,8,9,10
// expect: between immediates
// expect: last 3
