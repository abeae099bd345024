//! Reads and answers the HTTP requests of discovery and the WebSocket handshake, and recognises those of web pages.

use std::io::{self, Read, Write};
use std::net::TcpStream;
use std::time::{Duration, Instant};

const MAX_HEAD_BYTES: usize = 16 << 10;
const MAX_HEADERS: usize = 128;
/// The time allowed for the whole head, so that a client cannot hold a connection by sending it slowly.
const HEAD_TIMEOUT: Duration = Duration::from_secs(5);

pub struct Request {
    /// The path without its query.
    pub path: String,
    headers: Vec<(String, String)>,
}

impl Request {
    /// Returns `None` for anything but a well-formed GET request. It reads one byte at a time, because what follows
    /// the head belongs to the WebSocket.
    pub fn read(stream: &mut TcpStream) -> io::Result<Option<Request>> {
        let (end, mut head, mut byte) = (Instant::now() + HEAD_TIMEOUT, Vec::new(), [0]);
        while !head.ends_with(b"\r\n\r\n") {
            if head.len() == MAX_HEAD_BYTES {
                return Ok(None);
            }
            // Once the time is up this fails, because a timeout of zero is invalid. That closes the connection.
            stream.set_read_timeout(Some(end.saturating_duration_since(Instant::now())))?;
            stream.read_exact(&mut byte)?;
            head.extend(byte);
        }
        Ok(Request::parse(&head))
    }

    fn parse(head: &[u8]) -> Option<Request> {
        let mut headers = [httparse::EMPTY_HEADER; MAX_HEADERS];
        let mut request = httparse::Request::new(&mut headers);
        // The parser also stops at a blank line without a carriage return, which would leave later headers unchecked.
        if request.parse(head) != Ok(httparse::Status::Complete(head.len())) || request.method != Some("GET") {
            return None;
        }
        let owned = |header: &httparse::Header| Some((header.name.into(), str::from_utf8(header.value).ok()?.into()));
        let headers = request.headers.iter().map(owned).collect::<Option<_>>()?;
        Some(Request { path: request.path?.split('?').next()?.into(), headers })
    }

    pub fn header(&self, name: &'static str) -> impl Iterator<Item = &str> {
        self.headers.iter().filter(move |(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| &**value)
    }

    /// A browser sends `Origin` with a page's cross-origin requests. A page that uses DNS rebinding makes same-origin
    /// requests, which may lack that header, but their `Host` is the page's own domain.
    pub fn may_be_from_a_web_page(&self) -> bool {
        !self.header("host").all(is_loopback) || self.header("origin").any(|origin| origin != "devtools://devtools")
    }
}

/// Accepts any port, because a tunnel may forward from a different one.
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
