//! The debugger among the VM's limits and instruments. `.ci/inspect/debugger.js` tests the protocol itself.

use super::{Client, IDLE, Inspected};
use crate::common::assert_has;
use serde_json::{Value, json};
use std::process::Command;
use std::time::Duration;

impl Client {
    fn next_pause(&mut self, method: &str) -> Value {
        let count = self.seen("Debugger.paused").len();
        self.call(method, json!({}));
        self.wait_for("Debugger.paused", count + 1).pop().unwrap()
    }

    fn evaluate_in_frame(&mut self, expression: &str) -> Value {
        let parameters = json!({"callFrameId": "0", "expression": expression, "returnByValue": true});
        self.call("Debugger.evaluateOnCallFrame", parameters)["result"]["value"].take()
    }
}

/// Runs a script up to its first pause.
fn paused(source: &str, options: &[&str]) -> (Inspected, Client) {
    let run = Inspected::start(source, &[&["--inspect-wait"], options].concat());
    let mut client = run.attach();
    client.call("Debugger.enable", json!({}));
    client.next_pause("Runtime.runIfWaitingForDebugger");
    (run, client)
}

#[test]
fn a_client_that_leaves_lets_the_script_finish() {
    for expression in ["1", "for (;;);"] {
        let (mut run, mut client) = paused("for (let i = 0; i < 9; i++) {\ndebugger;\nprocess.exitCode = i;\n}", &[]);
        client.call("Debugger.setBreakpointByUrl", json!({"urlRegex": "app", "lineNumber": 2}));
        let parameters = json!({"callFrameId": "0", "expression": expression});
        let call = json!({"id": 1, "method": "Debugger.evaluateOnCallFrame", "params": parameters});
        client.socket.send(call.to_string().into()).unwrap();
        drop(client);
        assert_eq!(run.process.wait().unwrap().code(), Some(8));
    }
}

#[test]
fn signals_end_a_paused_script() {
    use std::os::unix::process::ExitStatusExt;
    for (name, number) in [("INT", libc::SIGINT), ("TERM", libc::SIGTERM)] {
        let (mut run, _client) = paused("debugger;", &["--profile"]);
        Command::new("sh").args(["-c", &format!("kill -{name} {}", run.process.id())]).status().unwrap();
        assert_eq!(run.process.wait().unwrap().signal(), Some(number));
        assert_has(&run.scratch.read("app.cpuprofile"), "nodes");
    }
}

#[test]
fn a_time_limit_ends_a_pause() {
    let source = "try { require('vm').runInThisContext('debugger', {timeout: 2000}) } catch { process.exit(7) }";
    let (mut run, mut client) = paused(source, &[]);
    client.wait_for("Debugger.resumed", 1);
    drop(client);
    assert_eq!(run.process.wait().unwrap().code(), Some(7));
}

#[test]
fn a_pause_is_not_charged_to_the_script() {
    let (_run, mut client) = paused("function held() { debugger; }\nheld();", &[]);
    client.call("Profiler.start", json!({}));
    client.evaluate_in_frame("for (const end = Date.now() + 100; Date.now() < end; );");
    std::thread::sleep(Duration::from_millis(200));
    let profile = client.call("Profiler.stop", json!({}))["profile"]["nodes"].to_string();
    assert!(profile.contains("(idle)") && !profile.contains("held"), "{profile}");
}

#[test]
fn counts_cost_and_coverage_are_unchanged() {
    let source = "function twice(n) { return n * 2; }\nfunction unused() { return 1; }
function* each() { for (let i = 0; i < 20; i++) { if (i % 3 === 0) continue; yield twice(i); } }
debugger;\nlet sum = 0;\nfor (const item of each()) sum += item;\ndebugger;";
    let outputs = [true, false].map(|is_stepped| {
        let (mut run, mut client) = paused(source, &["--hotness", "counts.json", "--coverage", "lcov.info"]);
        if is_stepped {
            let breakpoint =
                json!({"urlRegex": "app", "lineNumber": 2, "columnNumber": 77, "condition": "twice(i) < 0"});
            client.call("Debugger.setBreakpointByUrl", breakpoint);
            for method in ["stepOver", "stepInto", "stepInto", "stepInto", "stepInto", "stepOver"].repeat(4) {
                client.next_pause(&format!("Debugger.{method}"));
                assert_eq!(client.evaluate_in_frame("twice(4)"), 8);
            }
            client.next_pause("Debugger.resume");
        }
        drop(client);
        assert!(run.process.wait().unwrap().success());
        let counts: Value = serde_json::from_str(&run.scratch.read("counts.json")).unwrap();
        let functions = counts["functions"].as_array().unwrap().iter();
        let mut counts: Vec<_> =
            functions.map(|it| json!([it["name"], it["calls"], it["loops"], it["cost"]]).to_string()).collect();
        counts.sort();
        (counts, run.scratch.read("lcov.info").lines().filter(|line| !line.starts_with("SF:")).collect::<String>())
    });
    assert!(
        outputs[0].0.iter().any(|row| row.starts_with(r#"["twice",13,0,"#) && !row.contains("null")),
        "{outputs:?}"
    );
    assert_eq!(outputs[0], outputs[1]);
}

#[test]
fn collecting_while_paused_keeps_the_frames_whole() {
    let source = "class Base { constructor(...rest) { this.made = new.target.name + rest; } }
class Derived extends Base {}
async function main(list) { for (const { key } of list) { await key; globalThis.last = new Derived(key, [key]).made; } }
debugger; main([{ key: 'a' }, { key: 'b' }]).then(() => process.exit(last === 'Derivedb,b' ? 0 : 1));";
    let (mut run, mut client) = paused(source, &["--gc-stress"]);
    for _ in 0..12 {
        let pause = client.next_pause("Debugger.stepInto");
        assert_eq!(client.evaluate_in_frame("Array.from({length: 300}, () => new Base(1)).length"), 300);
        client.call("HeapProfiler.collectGarbage", json!({}));
        let scope = &pause["callFrames"][0]["scopeChain"][0]["object"];
        client.call("Runtime.getProperties", json!({"objectId": scope["objectId"], "generatePreview": true}));
    }
    drop(client);
    assert!(run.process.wait().unwrap().success());
}

#[test]
fn a_new_object_in_a_distant_caller_survives_collections() {
    let source = "const litter = () => { for (let i = 0; i < 200; i++) globalThis.last = new Array(50).fill(i); };
function inner(depth) { if (depth) return inner(depth - 1); litter(); debugger; litter(); }
function outer(held) { inner(3); return held.name; }
process.exit(outer({ name: 'old' }) === 'new' ? 0 : 1);";
    let (mut run, mut client) = paused(source, &["--gc-stress"]);
    let pause = client.seen("Debugger.paused").pop().unwrap();
    let (frame, value) = (&pause["callFrames"][4]["callFrameId"], json!({"value": {"name": "new"}}));
    let change = json!({"callFrameId": frame, "scopeNumber": 0, "variableName": "held", "newValue": value});
    client.call("Debugger.setVariableValue", change);
    drop(client);
    assert!(run.process.wait().unwrap().success());
}

#[test]
fn a_redacted_script_shows_no_values() {
    let run = Inspected::start(&format!("debugger; {IDLE}"), &["--redact", "--inspect-wait"]);
    let mut client = run.attach();
    for method in ["Debugger.enable", "Runtime.enable", "Runtime.runIfWaitingForDebugger"] {
        client.call(method, json!({}));
    }
    client.wait_for("Runtime.consoleAPICalled", 1);
    for method in ["Runtime.evaluate", "Debugger.pause"] {
        assert_has(&client.answer(method, json!({"expression": "1"}))["error"].to_string(), "redacted");
    }
}

#[test]
fn only_a_rejection_that_is_not_handled_counts_as_uncaught() {
    let source =
        "const fail = async (n) => { throw n; }, failLater = async (n) => { await 0; throw n; }, skip = () => {};
const pass = async (n) => failLater(n), plain = (n) => fail(n);
debugger;
(async () => {
  const held = fail(1); held.catch(skip);
  const made = new Promise((_, reject) => reject(2)); try { await made; } catch {}
  await Promise.allSettled([fail(3), Promise.reject(4), failLater(5)]);
  await Promise.all([6].map(fail)).catch(skip);
  await plain(7).finally(skip).then(skip, skip);
  try { await pass(8); } catch {}
  const first = (async () => { await 0; })(), second = failLater(9); try { await first; await second; } catch {}
  await require('assert').rejects(() => fail(10));
  await Promise.resolve().then(() => Promise.reject(11)).catch(skip);
  const { promise, reject } = Promise.withResolvers(); reject(12); promise.catch(skip);
  process.on('unhandledRejection', skip);
  try { fail(21); } catch {}
  plain(22).then(skip);
  new Promise((_, reject) => { reject(23); });
  [24].forEach(fail);
  (async () => { const kept = fail(25); await kept; })();
  await new Promise(setImmediate);
  process.removeAllListeners('unhandledRejection');
  globalThis.forgotten = fail(26);
})();";
    let (_run, mut client) = paused(source, &[]);
    client.call("Debugger.setPauseOnExceptions", json!({"state": "uncaught"}));
    for reason in 21..=26 {
        let pause = client.next_pause("Debugger.resume");
        assert_eq!((&pause["data"]["value"], &pause["data"]["uncaught"]), (&json!(reason), &json!(true)));
    }
}

#[test]
fn an_evaluation_ends_at_its_timeout() {
    let (mut run, mut client) = paused("debugger; process.exitCode = 7;", &[]);
    for method in ["Runtime.evaluate", "Debugger.evaluateOnCallFrame"] {
        let answer = client.answer(method, json!({"callFrameId": "0", "expression": "for (;;);", "timeout": 20}));
        assert_eq!(answer["error"]["message"], "Execution was terminated");
        let answer = client.call(method, json!({"callFrameId": "0", "expression": "6 * 7", "timeout": 60_000}));
        assert_eq!(answer["result"]["value"], 42);
    }
    drop(client);
    assert_eq!(run.process.wait().unwrap().code(), Some(7));
}

#[test]
fn a_function_that_does_not_use_its_arguments_has_them() {
    let source = "function few(a, b) { const own = () => b; b = 2; debugger; }
function rest(a, ...more) { debugger; }\nasync function late(a, b) { await 0; debugger; }
function many(a) { let own = 5; debugger; }\nfew(1); rest(1, 2, 3); many(1, 2); late(4);";
    let (_run, mut client) = paused(source, &[]);
    let shown =
        "Array.from({ length: arguments.length }, (_, at) => { try { return arguments[at] } catch { return 'lost' } })";
    assert_eq!(client.evaluate_in_frame(shown), json!([1]));
    for expected in [json!([1, 2, 3]), json!([1, "lost"]), json!([4])] {
        client.next_pause("Debugger.resume");
        assert_eq!(client.evaluate_in_frame(shown), expected);
    }
}

#[test]
fn an_evaluation_without_side_effects_has_none() {
    let source =
        "var count = 0, list = [1, 2], pop = list.pop.bind(list), map = new Map([[1, 2]]), error = new Error('e');
var counting = { get next() { return ++count; } }, thenable = { then() { count++; } };
var popping = Object.defineProperty({}, 'last', { get: pop }), trapped = new Proxy({}, { get: pop });
var events = new (require('events'))().once('undefined', () => count++), emit = events.emit.bind(events, 'undefined');
Object.assign(globalThis, { list, pop, map, error, counting, thenable, popping, trapped, emit }); debugger;";
    let (mut run, mut client) = paused(source, &["--trace=app.trace"]);
    for method in ["Runtime.evaluate", "Debugger.evaluateOnCallFrame"] {
        let mut evaluate = |expression: &str| {
            let parameters = json!({"callFrameId": "0", "expression": expression, "throwOnSideEffect": true,
                "returnByValue": true, "awaitPromise": true});
            client.call(method, parameters)["result"].take()
        };
        let effects = ["pop()", "+{ valueOf: pop }", "popping.last", "trapped.a", "counting"];
        for effect in effects.into_iter().chain(["`${{ toString: emit }}`", "({ toJSON: pop })"]) {
            assert_eq!(evaluate(effect)["className"], "EvalError", "{effect}");
        }
        evaluate("thenable");
        assert_eq!(evaluate("`${list} ${map.size} ${error} ${typeof error.stack}`")["value"], "1,2 1 Error: e string");
    }
    assert_eq!(client.evaluate_in_frame("[count, list]"), json!([0, [1, 2]]));
    drop(client);
    run.process.wait().unwrap();
    assert!(!run.scratch.read("app.trace").contains("get size"));
}

#[test]
fn typescript_is_shown_as_it_was_written() {
    let typed =
        "enum Side { Left, Right }; const side: Side = Side.Left; debugger;\nenum Size {\n  Small,\n}\nexports.a = 1;";
    let run = Inspected::start("require('./typed.ts');", &["--inspect-wait"]);
    run.scratch.write("typed.ts", typed);
    let mut client = run.attach();
    client.call("Debugger.enable", json!({}));
    let at = client.next_pause("Runtime.runIfWaitingForDebugger")["callFrames"][0]["location"].take();
    assert_eq!(client.call("Debugger.getScriptSource", json!({"scriptId": at["scriptId"]}))["scriptSource"], typed);
    assert_eq!(at["columnNumber"], typed.find("debugger").unwrap());
    assert_eq!(client.call("Debugger.setBreakpoint", json!({"location": at}))["actualLocation"], at);
    let lines =
        [(); 3].map(|()| client.next_pause("Debugger.stepOver")["callFrames"][0]["location"]["lineNumber"].take());
    assert_eq!(lines, [1, 2, 4]);
}
