//! How frames are told apart in a stream of bytes.

use bytes::{Buf, Bytes, BytesMut};
use tokio_util::codec::{AnyDelimiterCodec, Decoder};

use super::outgoing::Outgoing;
use crate::error::Closed;

/// The most that the headers of one frame may have.
const LARGEST_HEAD: usize = 8 << 10;
const MOST_HEADERS: usize = 16;

/// How frames are told apart in a stream of bytes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Framing {
    /// Each frame is one line. Blank lines are skipped.
    #[default]
    Lines,
    /// Each frame has headers before it, of which `Content-Length` gives its size in bytes.
    ContentLength,
}

impl Framing {
    pub(super) fn encode(self, frame: &Outgoing, output: &mut BytesMut) {
        let mut put = |text: &str| output.extend_from_slice(text.as_bytes());
        match self {
            Self::Lines => [&frame.as_line(), "\n"].into_iter().for_each(&mut put),
            Self::ContentLength => {
                let mut digits = itoa::Buffer::new();
                ["Content-Length: ", digits.format(frame.len()), "\r\n\r\n", frame]
                    .into_iter()
                    .for_each(&mut put);
            }
        }
    }
}

/// Takes frames off the front of a buffer.
pub(super) struct Splitter {
    framing: Framing,
    max_bytes: usize,
    lines: AnyDelimiterCodec,
    /// The size of the frame whose headers have been read.
    awaited: Option<usize>,
    is_first: bool,
}

impl Splitter {
    pub(super) fn new(framing: Framing, max_bytes: usize) -> Self {
        // The one byte more is for a carriage return.
        let lines = AnyDelimiterCodec::new_with_max_length(
            vec![b'\n'],
            Vec::new(),
            max_bytes.saturating_add(1),
        );
        Self { framing, max_bytes, lines, awaited: None, is_first: true }
    }

    /// The next frame, if `input` has all of it. Once `input` `has_ended`, a last line needs no line break.
    pub(super) fn next(
        &mut self,
        input: &mut BytesMut,
        has_ended: bool,
    ) -> Result<Option<Bytes>, Closed> {
        match self.framing {
            Framing::Lines => self.next_line(input, has_ended),
            Framing::ContentLength => match self.next_body(input)? {
                None if has_ended && (self.awaited.is_some() || !input.trim_ascii().is_empty()) => {
                    Err(broken("the input has ended within a frame"))
                }
                body => Ok(body),
            },
        }
    }

    fn next_line(
        &mut self,
        input: &mut BytesMut,
        has_ended: bool,
    ) -> Result<Option<Bytes>, Closed> {
        loop {
            let line =
                if has_ended { self.lines.decode_eof(input) } else { self.lines.decode(input) };
            let Some(line) = line.map_err(|_| Closed::too_big(self.max_bytes))? else {
                return Ok(None);
            };
            let frame = line.slice_ref(line.trim_ascii());
            // A web page can post to any port, and would have the lines of its body taken for frames.
            if std::mem::take(&mut self.is_first) && frame.ends_with(b" HTTP/1.1") {
                return Err(broken("this is JSON-RPC with a frame to a line, and not HTTP"));
            }
            if !frame.is_empty() {
                return Ok(Some(frame));
            }
        }
    }

    fn next_body(&mut self, input: &mut BytesMut) -> Result<Option<Bytes>, Closed> {
        if self.awaited.is_none() {
            input.advance(input.len() - input.trim_ascii_start().len());
            let mut headers = [httparse::EMPTY_HEADER; MOST_HEADERS];
            let (head, length) = match httparse::parse_headers(input, &mut headers) {
                Ok(httparse::Status::Complete((head, headers))) => (head, content_length(headers)?),
                Ok(httparse::Status::Partial) if input.len() <= LARGEST_HEAD => return Ok(None),
                _ => {
                    return Err(broken(
                        "a frame must begin with `Content-Length: N` and a blank line",
                    ));
                }
            };
            if length > self.max_bytes {
                return Err(Closed::too_big(self.max_bytes));
            }
            input.advance(head);
            self.awaited = Some(length);
        }
        Ok(self
            .awaited
            .take_if(|length| *length <= input.len())
            .map(|length| input.split_to(length).freeze()))
    }
}

fn content_length(headers: &[httparse::Header<'_>]) -> Result<usize, Closed> {
    let mut lengths = headers.iter().filter(|it| it.name.eq_ignore_ascii_case("content-length"));
    let only = lengths.next().filter(|_| lengths.next().is_none());
    only.and_then(|it| str::from_utf8(it.value).ok()?.trim().parse().ok())
        .ok_or_else(|| broken("a frame needs one `Content-Length`, which is a number of bytes"))
}

fn broken(reason: &str) -> Closed {
    Closed::new(Closed::PROTOCOL, reason)
}
