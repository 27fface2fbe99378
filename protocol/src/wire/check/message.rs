//! The text of a compile error, put together during constant evaluation.

const CAPACITY: usize = 1024;

pub(crate) struct Message {
    bytes: [u8; CAPACITY],
    length: usize,
}

impl Message {
    pub(crate) const fn new(pieces: &[&str]) -> Self {
        Self { bytes: [0; CAPACITY], length: 0 }.text(pieces)
    }

    pub(crate) const fn text(mut self, mut pieces: &[&str]) -> Self {
        while let [piece, rest @ ..] = pieces {
            self.push(piece.as_bytes());
            pieces = rest;
        }
        self
    }

    pub(crate) const fn number(mut self, number: i128) -> Self {
        self.push(if number < 0 { b"-" } else { b"" });
        self.push_digits(number.unsigned_abs());
        self
    }

    const fn push(&mut self, bytes: &[u8]) {
        // A piece goes in whole or not at all, which keeps the text valid UTF-8.
        if self.length + bytes.len() <= CAPACITY {
            let free = self.bytes.split_at_mut(self.length).1;
            free.split_at_mut(bytes.len()).0.copy_from_slice(bytes);
            self.length += bytes.len();
        }
    }

    const fn push_digits(&mut self, number: u128) {
        if number >= 10 {
            self.push_digits(number / 10);
        }
        self.push(&[b'0' + (number % 10) as u8]);
    }

    /// Stops the build, at the place of the outermost tracked caller.
    #[track_caller]
    pub(crate) const fn fail(&self) -> ! {
        match std::str::from_utf8(self.bytes.split_at(self.length).0) {
            Ok(text) => panic!("{}", text),
            Err(_) => panic!("invalid declaration"),
        }
    }
}

/// Stops the build with a message that is these pieces.
#[track_caller]
pub(crate) const fn fail(pieces: &[&str]) -> ! {
    Message::new(pieces).fail()
}
