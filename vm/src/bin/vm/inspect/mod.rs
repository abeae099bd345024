//! `--inspect`: the profiling part of the Chrome DevTools Protocol. It reaches the engine only through the public
//! interface.
//!
//! Every socket belongs to a thread of its own. The script's thread only adds to a bounded [`Journal`] and does the
//! work that [`pellucid::Control`] hands it, so no client can make it wait.

mod client;
mod heap;
mod http;
mod journal;
mod server;
mod session;

use crate::output;
use journal::Journal;
use pellucid::{Context, Control, Stream};
use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::{Duration, Instant};

const DEFAULT_PORT: u16 = 9229;
/// How often a waiting thread looks for a change.
const GLANCE: Duration = Duration::from_millis(10);
/// How long the process outlives its VM, so that a client gets the last messages.
const FAREWELL: Duration = Duration::from_millis(500);

/// What to call with each message of the script's console.
pub type ConsoleListener = Rc<dyn Fn(Stream, &str)>;

#[derive(clap::Args)]
#[group(id = "devtools")]
#[command(next_help_heading = "Chrome DevTools")]
pub struct Options {
    /// Let DevTools attach, on loopback. Port 0 picks a free one [default port: 9229]
    #[arg(long, value_name = "PORT", require_equals = true)]
    inspect: Option<Option<u16>>,
    /// The same, but run the script only once DevTools has attached, and exit only once it has left
    #[arg(long)]
    inspect_wait: bool,
}

/// What the other options of the run mean for a client.
#[derive(Clone, Copy)]
pub struct Terms {
    pub redact: bool,
    /// An option has started these recorders, so a client must not stop them.
    pub is_tracking: bool,
    pub is_sampling: bool,
}

/// The VM as the server's threads see it.
struct Target {
    /// The secret path of the WebSocket.
    id: String,
    title: String,
    control: Control,
    terms: Terms,
    journal: Journal,
    has_client: AtomicBool,
    /// Whether the client has a recording that it would lose if the process ended.
    is_recording: AtomicBool,
    may_run: AtomicBool,
    has_ended: AtomicBool,
}

pub struct Inspector {
    target: Arc<Target>,
    waits: bool,
}

impl Options {
    /// Takes the port, if either option was given.
    pub fn bind(&self) -> io::Result<Option<TcpListener>> {
        if self.inspect.is_none() && !self.inspect_wait {
            return Ok(None);
        }
        let port = self.inspect.flatten().unwrap_or(DEFAULT_PORT);
        TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map(Some).map_err(|error| {
            let advice = "choose another port with --inspect=PORT, or any free one with --inspect=0";
            io::Error::new(error.kind(), format!("cannot listen on 127.0.0.1:{port}: {error}; {advice}"))
        })
    }

    pub fn serve(&self, listener: TcpListener, title: &str, terms: Terms, vm: &mut Context) -> io::Result<Inspector> {
        // A handshake key is 128 bits from a cryptographic generator, in base64.
        let id = tungstenite::handshake::client::generate_key().replace(['+', '/'], "-").replace('=', "");
        let target = Arc::new(Target {
            id,
            title: title.into(),
            control: vm.control(),
            terms,
            journal: Journal::default(),
            has_client: false.into(),
            is_recording: false.into(),
            may_run: (!self.inspect_wait).into(),
            has_ended: false.into(),
        });
        let for_scripts = Arc::clone(&target);
        vm.on_script(move |id, url, source| for_scripts.journal.add_script(id, url, source));
        let address = listener.local_addr()?;
        server::start(listener, Arc::clone(&target))?;
        output::note(&format!("DevTools can attach at ws://{address}/{}", target.id));
        output::note(&match address.port() {
            DEFAULT_PORT => "Open chrome://inspect in Chrome.".into(),
            _ => format!("Open chrome://inspect in Chrome, and add {address} under Configure."),
        });
        Ok(Inspector { target, waits: self.inspect_wait })
    }
}

impl Inspector {
    pub fn console(&self) -> ConsoleListener {
        let target = Arc::clone(&self.target);
        Rc::new(move |stream, text| target.journal.add_message(stream, text))
    }

    pub fn before_script(&self, vm: &mut Context) -> pellucid::Result<()> {
        idle_while(|| !self.target.may_run.load(SeqCst), "Waiting for DevTools to attach.", vm)
    }

    /// Keeps the VM for a client that still needs it. A signal or a limit ends the wait.
    pub fn after_script(&self, vm: &mut Context) {
        let Target { has_client, is_recording, .. } = &*self.target;
        if self.waits || is_recording.load(SeqCst) {
            // The script has ended already, so nothing that cuts this short is its failure.
            let _ = idle_while(|| has_client.load(SeqCst), "The script has ended. Waiting for DevTools to leave.", vm);
        }
    }
}

impl Drop for Inspector {
    fn drop(&mut self) {
        self.target.has_ended.store(true, SeqCst);
        let start = Instant::now();
        while self.target.has_client.load(SeqCst) && start.elapsed() < FAREWELL {
            std::thread::sleep(GLANCE);
        }
    }
}

/// The VM answers requests meanwhile.
fn idle_while(condition: impl Fn() -> bool, reason: &str, vm: &mut Context) -> pellucid::Result<()> {
    if condition() {
        output::note(reason);
    }
    while condition() {
        vm.sleep_until(Instant::now() + GLANCE)?;
    }
    Ok(())
}
