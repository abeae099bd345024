// Tests `--inspect` with a stock client and with Chromium's DevTools. Run `npm install` here, then
// `node test.js PATH_TO_VM`. CHROMIUM names the browser, if it is not /usr/bin/chromium, and SCREENSHOTS a folder
// for a picture of each panel.

import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { after, test } from 'node:test';
import { setTimeout as pause } from 'node:timers/promises';
import CDP from 'chrome-remote-interface';
import { checkEvent, checkResult, protocol } from './definitions.js';

assert(process.argv[2], 'usage: node test.js PATH_TO_VM');
const vm = resolve(process.argv[2]);
const scratch = mkdtempSync(join(tmpdir(), 'inspect-'));
after(() => rmSync(scratch, { recursive: true, maxRetries: 10 }));

writeFileSync(join(scratch, 'app.js'), `class Order { items = new Array(9999).fill(0); }
const orders = [];
function spin() { for (const end = Date.now() + 40; Date.now() < end; ) for (let i = 0; i < 9999; i++); }
function takeOrder() { orders.push(new Order()); if (orders.length > 200) orders.shift(); }
console.log('open for', { orders });
for (;;) { spin(); takeOrder(); }
`);

/** Starts a program for the length of a test, and gives the WebSocket URL that it announces. */
function start(t, program, ...args) {
  const child = spawn(program, args, { cwd: scratch, stdio: ['ignore', 'ignore', 'pipe'] });
  const ended = once(child, 'exit');
  t.after(() => (child.kill(), ended));
  return new Promise((found, failed) => {
    let said = '';
    child.stderr.on('data', data => (said += data).replace(/(ws:\S+)\n/, (_, url) => found(new URL(url))));
    ended.then(() => failed(new Error(`${program} ended: ${said}`)), failed);
  });
}

test('every message fits its definition', { timeout: 60_000 }, async t => {
  const { hostname: host, port } = await start(t, vm, 'run', '--inspect=0', '--inspect-wait', 'app.js');
  assert.match((await CDP.Version({ host, port })).Browser, /^Pellucid/);
  // The client alters the definitions that it is given.
  const client = await CDP({ host, port, protocol: structuredClone(protocol) });
  const events = [];
  client.on('event', event => events.push(event));
  const call = async (method, parameters) => {
    const result = await client.send(method, parameters);
    checkResult(method, result);
    return result;
  };
  for (const domain of ['Runtime', 'Debugger', 'Profiler', 'HeapProfiler']) await call(`${domain}.enable`);
  await call('Profiler.setSamplingInterval', { interval: 500 });
  await call('Profiler.start');
  await call('HeapProfiler.startSampling');
  await call('HeapProfiler.startTrackingHeapObjects', { trackAllocations: true });
  await call('Runtime.runIfWaitingForDebugger');
  await pause(2000);
  const { profile } = await call('Profiler.stop');
  const { scriptId } = profile.nodes.find(node => node.callFrame.functionName === 'spin').callFrame;
  assert.match((await call('Debugger.getScriptSource', { scriptId })).scriptSource, /^class Order/);
  assert.match(JSON.stringify(await call('HeapProfiler.stopSampling')), /takeOrder/);
  await call('HeapProfiler.stopTrackingHeapObjects', { reportProgress: true });
  for (const method of ['HeapProfiler.collectGarbage', 'Runtime.getHeapUsage', 'Runtime.getIsolateId']) await call(method);
  await assert.rejects(client.send('Debugger.pause'), error => error.response.code === -32601);
  await client.close();
  events.forEach(checkEvent);
  assert.equal(new Set(events.map(event => event.method)).size, 7);
});

/** Runs in the DevTools page, and gives it the means to wait for what a user would see. */
async function prepare() {
  const UI = await import('./ui/legacy/legacy.js');
  localStorage.setItem('hide-shortcuts-dialog-for-test', 'true');
  const all = (root = document) => [...root.querySelectorAll('*')].flatMap(it => [it, ...it.shadowRoot ? all(it.shadowRoot) : []]);
  const pause = time => new Promise(resume => setTimeout(resume, time));
  const shown = async (selector, text = '') => {
    for (let tries = 0; tries < 200; tries++, await pause(100)) {
      const found = all().find(it => it.matches(selector) && it.checkVisibility() && it.textContent.includes(text));
      if (found) return found;
    }
    throw new Error(`no ${selector} shows "${text}"`);
  };
  const show = view => UI.ViewManager.ViewManager.instance().showView(view);
  const act = action => UI.ActionRegistry.ActionRegistry.instance().getAction(action).execute();
  const recordMemory = async (kind, time) => {
    await show('heap-profiler');
    (await UI.ViewManager.ViewManager.instance().view('heap-profiler').widget()).showLauncherView();
    (await shown('label', kind)).click();
    await act('profiler.heap-toggle-recording');
    if (time) await pause(time).then(() => act('profiler.heap-toggle-recording'));
  };
  Object.assign(window, { pause, shown, show, act, recordMemory });
}

/* global shown, show, act, recordMemory */
/** Each runs in the DevTools page. */
const PANELS = {
  async console() {
    await show('console');
    await shown('.console-message-text', 'open for { orders: [] }');
  },
  async profile() {
    await show('timeline');
    await act('timeline.toggle-recording');
    await pause(2000);
    await act('timeline.toggle-recording');
    (await shown('[role=tab]', 'Bottom-up')).dispatchEvent(new MouseEvent('mousedown', { bubbles: true }));
    await shown('.data-grid-data-grid-node', 'spin');
  },
  async source() {
    (await shown('.devtools-link', 'app.js:3')).click();
    await shown('.cm-line', 'function spin()');
  },
  async snapshot() {
    await recordMemory('Heap snapshot');
    await shown('.data-grid-data-grid-node', 'Order');
  },
  async timeline() {
    await recordMemory('Allocations on timeline', 3000);
    await shown('#heap-recording-view');
    await shown('.data-grid-data-grid-node', 'Order');
  },
  async sampling() {
    await recordMemory('Allocation sampling', 2000);
    await shown('.data-grid-data-grid-node', 'takeOrder');
  },
};

test('the panels of DevTools work in a busy loop', { timeout: 240_000 }, async t => {
  const target = await start(t, vm, 'run', '--inspect=0', '--inspect-wait', 'app.js');
  const browser = await start(t, process.env.CHROMIUM ?? '/usr/bin/chromium', '--headless', '--disable-gpu',
    '--no-first-run', '--disable-background-networking', '--disable-component-update', '--disable-quic',
    '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1', '--remote-debugging-port=0', '--window-size=1400,900',
    `--user-data-dir=${join(scratch, 'browser')}`, ...process.getuid?.() === 0 ? ['--no-sandbox'] : [], 'about:blank');
  const [{ devtoolsFrontendUrl: url }] = await CDP.List({ host: target.hostname, port: target.port });
  const client = await CDP({ target: browser.href, local: true });
  const { targetId } = await client.send('Target.createTarget', { url });
  const { sessionId } = await client.send('Target.attachToTarget', { targetId, flatten: true });
  const evaluate = async expression => {
    const { result, exceptionDetails } = await client.send('Runtime.evaluate', { expression, awaitPromise: true }, sessionId);
    assert(!exceptionDetails, result.description);
    return result.value;
  };
  while (!await evaluate('!!document.querySelector(".root-view")').catch(() => t.signal.aborted)) await pause(100);
  await evaluate(`(${prepare})()`);
  for (const [name, steps] of Object.entries(PANELS)) {
    await t.test(name, () => evaluate(`({${steps}}).${name}()`));
    if (!process.env.SCREENSHOTS) continue;
    const { data } = await client.send('Page.captureScreenshot', {}, sessionId);
    writeFileSync(join(process.env.SCREENSHOTS, `${name}.png`), data, 'base64');
  }
  await client.close();
});
