//! The little HTTP that discovery and the WebSocket handshake need, and the checks that keep web pages out.

use std::io::{self, Read, Write};
use std::net::TcpStream;
use std::time::{Duration, Instant};

const MAX_HEAD_BYTES: usize = 16 << 10;
/// For the whole head, so that a trickle of bytes cannot keep a connection.
const PATIENCE: Duration = Duration::from_secs(5);

pub struct Request {
    /// Without the query.
    pub path: String,
    headers: Vec<(String, String)>,
}

impl Request {
    /// Reads no further than the head, since what follows belongs to the WebSocket. `None` if it is no GET request.
    pub fn read(stream: &mut TcpStream) -> io::Result<Option<Request>> {
        let (end, mut head, mut byte) = (Instant::now() + PATIENCE, Vec::new(), [0]);
        while !head.ends_with(b"\r\n\r\n") {
            if head.len() == MAX_HEAD_BYTES {
                return Ok(None);
            }
            // A time of zero is refused, which ends the connection as it should.
            stream.set_read_timeout(Some(end.saturating_duration_since(Instant::now())))?;
            stream.read_exact(&mut byte)?;
            head.extend(byte);
        }
        Ok(str::from_utf8(&head).ok().and_then(Request::parse))
    }

    fn parse(head: &str) -> Option<Request> {
        let mut lines = head.trim_end().lines();
        let (target, _) = lines.next()?.strip_prefix("GET ")?.split_once(" HTTP/1.")?;
        let header = |line: &str| line.split_once(':').map(|(name, value)| (name.trim().into(), value.trim().into()));
        Some(Request { path: target.split('?').next()?.into(), headers: lines.map(header).collect::<Option<_>>()? })
    }

    pub fn header(&self, name: &'static str) -> impl Iterator<Item = &str> {
        self.headers.iter().filter(move |(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| &**value)
    }

    /// A browser names the page behind a request in `Origin`. A page that has pointed its own domain at loopback
    /// needs no such header, but then gives itself away in `Host`.
    pub fn may_be_from_a_web_page(&self) -> bool {
        !self.header("host").all(is_loopback) || self.header("origin").any(|origin| origin != "devtools://devtools")
    }
}

/// Any port will do, since a tunnel may have changed it.
fn is_loopback(host: &str) -> bool {
    let name = host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok()).map_or(host, |(name, _)| name);
    ["localhost", "127.0.0.1", "[::1]"].iter().any(|known| name.eq_ignore_ascii_case(known))
}

pub fn respond(stream: &mut TcpStream, status: &str, media_type: &str, body: &str) -> io::Result<()> {
    let response = format!(
        "HTTP/1.1 {status}\r\nContent-Type: {media_type}; charset=UTF-8\r\nContent-Length: {}\r\n\
         X-Content-Type-Options: nosniff\r\nCache-Control: no-store\r\nConnection: close\r\n\r\n{body}",
        body.len()
    );
    stream.write_all(response.as_bytes())
}

pub fn accept_websocket(stream: &mut TcpStream, key: &str) -> io::Result<()> {
    let response = format!(
        "HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n\
         Sec-WebSocket-Accept: {}\r\n\r\n",
        tungstenite::handshake::derive_accept_key(key.as_bytes())
    );
    stream.write_all(response.as_bytes())
}
