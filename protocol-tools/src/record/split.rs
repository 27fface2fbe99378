//! Finds the frames in one direction of a stream. Unlike a connection it never gives up: what is no
//! frame comes out too, as a line.

use memchr::memchr;

/// A longer frame or line comes out in pieces of about this size.
const LARGEST_PIECE: usize = 256 << 20;

#[derive(Default)]
pub(super) struct Splitter {
    input: Vec<u8>,
    /// How much of `input` is known to have no line break.
    searched: usize,
    /// The `Content-Length` of the head that is being read.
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
    pub(super) fn finish(self, mut take: impl FnMut(&[u8])) {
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
        let header = str::from_utf8(line)
            .ok()
            .filter(|it| !it.starts_with(['{', '[']))
            .and_then(|it| it.split_once(':'));
        match header {
            None if line.is_empty() => self.awaited = self.announced.take(),
            Some((name, value))
                if name.eq_ignore_ascii_case("content-length")
                    && let Ok(length) = value.trim().parse() =>
            {
                self.announced = Some(length);
            }
            Some((name, _))
                if self.announced.is_some() || name.eq_ignore_ascii_case("content-type") => {}
            _ => {
                self.announced = None;
                take(line);
            }
        }
    }
}
