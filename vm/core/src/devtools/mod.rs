//! The profiling part of the Chrome DevTools Protocol.
//!
//! Every socket belongs to a thread of its own. The script's thread only adds to a bounded [`Journal`] and does the
//! work that a [`Control`] hands it, so no client can make it wait.

mod attach;
mod client;
mod heap;
mod http;
mod journal;
mod server;
mod session;

use crate::api::{Context, Control, Stream};
pub use attach::{Inspector, InspectorOptions};
use journal::Journal;
pub use server::Server;
use std::io;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::mpsc::RecvTimeoutError;
use std::time::Duration;

/// How often a waiting thread looks for a change.
const GLANCE: Duration = Duration::from_millis(10);

/// The VM as the server's threads see it.
pub struct Target {
    /// The secret path of the WebSocket.
    pub id: String,
    options: InspectorOptions,
    control: Control,
    pub journal: Journal,
    pub has_client: AtomicBool,
    /// Whether the client has a recording that it would lose if the server stopped.
    pub is_recording: AtomicBool,
    pub may_run: AtomicBool,
    has_ended: AtomicBool,
}

impl Target {
    pub fn new(options: InspectorOptions, control: Control) -> Target {
        // A handshake key is 128 bits from a cryptographic generator, in base64.
        let id = tungstenite::handshake::client::generate_key().replace(['+', '/'], "-").replace('=', "");
        Target {
            id,
            options,
            control,
            journal: Journal::default(),
            has_client: false.into(),
            is_recording: false.into(),
            may_run: false.into(),
            has_ended: false.into(),
        }
    }

    /// Has the script's thread do `work`, and waits for it.
    fn ask<T: Send + 'static>(&self, work: impl FnOnce(&mut Context) -> T + Send + 'static) -> io::Result<T> {
        let answer = self.control.run(work);
        loop {
            match answer.recv_timeout(GLANCE) {
                Ok(result) => return Ok(result),
                // While the script's thread stops the server, it is waiting for this one.
                Err(RecvTimeoutError::Timeout) if !self.has_ended.load(SeqCst) => {}
                Err(_) => return Err(io::Error::other("The script has ended")),
            }
        }
    }
}

impl Server {
    fn note_console_message(&self, stream: Stream, text: &str) {
        self.target.journal.add_message(stream, text);
    }
}
