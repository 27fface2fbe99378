//! Finds the frames in one direction of a stream. Unlike a connection it never gives up: what is no
//! frame comes out too, as a line.

use memchr::memchr;

/// A longer frame or line comes out in pieces of about this size.
const LARGEST_PIECE: usize = 256 << 20;

const MOST_HEADERS: usize = 16;

#[derive(Default)]
pub(super) struct Splitter {
    input: Vec<u8>,
    /// How much of `input` is known to have no line break.
    searched: usize,
    /// The lines of the head that is being read.
    head: Vec<Vec<u8>>,
    /// Its `Content-Length`.
    announced: Option<usize>,
    /// How much of a frame's body is still to come.
    awaited: Option<usize>,
}

impl Splitter {
    /// Takes more bytes, and gives each frame that they complete to `take`.
    pub(super) fn feed(&mut self, bytes: &[u8], mut take: impl FnMut(&[u8])) {
        let mut input = std::mem::take(&mut self.input);
        input.extend_from_slice(bytes);
        let mut rest = &input[..];
        while let Some(length) = self.next_length(rest) {
            let piece;
            (piece, rest) = rest.split_at(length);
            self.searched = 0;
            match self.awaited {
                Some(awaited) => {
                    self.awaited = Some(awaited - length).filter(|left| *left > 0);
                    take(piece);
                }
                None => self.take_line(piece, &mut take),
            }
        }
        let used = input.len() - rest.len();
        self.input = if used == 0 { input } else { input[used..].to_vec() };
    }

    /// Gives what is left at the end, such as a frame that was cut off.
    pub(super) fn finish(mut self, mut take: impl FnMut(&[u8])) {
        self.give_up_the_head(&mut take);
        if !self.input.trim_ascii().is_empty() {
            take(&self.input);
        }
    }

    fn next_length(&mut self, rest: &[u8]) -> Option<usize> {
        if let Some(awaited) = self.awaited {
            return Some(awaited.min(LARGEST_PIECE)).filter(|length| *length <= rest.len());
        }
        let line_end = memchr(b'\n', &rest[self.searched..]).map(|at| self.searched + at + 1);
        self.searched = rest.len();
        line_end.or((rest.len() >= LARGEST_PIECE).then_some(rest.len()))
    }

    fn take_line(&mut self, line: &[u8], take: &mut impl FnMut(&[u8])) {
        let line = line.trim_ascii();
        if line.is_empty() && self.announced.is_some() {
            self.head.clear();
            self.awaited = self.announced.take();
        } else if let Some((before, length)) = ends_with_a_length(line) {
            // A stray print, or a length that was too small, leaves something before the next head.
            if !before.is_empty() || self.announced.is_some() {
                self.give_up_the_head(take);
            }
            Some(before).filter(|it| !it.is_empty()).into_iter().for_each(&mut *take);
            self.head.push(line[before.len()..].to_vec());
            self.announced = Some(length);
        } else if self.head.len() < MOST_HEADERS && self.is_a_header(line) {
            self.head.push(line.to_vec());
        } else {
            self.give_up_the_head(take);
            Some(line).filter(|it| !it.is_empty()).into_iter().for_each(take);
        }
    }

    fn is_a_header(&self, line: &[u8]) -> bool {
        let name = memchr(b':', line)
            .map(|colon| &line[..colon])
            .filter(|it| it.first().is_some_and(u8::is_ascii_alphabetic));
        name.is_some_and(|name| {
            self.announced.is_some() || name.eq_ignore_ascii_case(b"content-type")
        })
    }

    /// What looked like a frame's head was none, and is written down like any other lines.
    fn give_up_the_head(&mut self, take: &mut impl FnMut(&[u8])) {
        self.announced = None;
        self.head.drain(..).for_each(|line| take(&line));
    }
}

/// What `line` has before `Content-Length: N`, and that number.
fn ends_with_a_length(line: &[u8]) -> Option<(&[u8], usize)> {
    const NAME: &[u8] = b"content-length:";
    let digits = line.len() - line.iter().rev().take_while(|it| it.is_ascii_digit()).count();
    let named = line[..digits].trim_ascii_end();
    let (before, name) = named.split_at(named.len().checked_sub(NAME.len())?);
    let length = str::from_utf8(&line[digits..]).ok()?.parse().ok()?;
    name.eq_ignore_ascii_case(NAME).then_some((before, length))
}
