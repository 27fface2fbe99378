//! The text of a compile error, put together during constant evaluation.

pub(super) enum Piece<'a> {
    Text(&'a str),
    Number(i128),
}

const CAPACITY: usize = 1024;

struct Message {
    bytes: [u8; CAPACITY],
    length: usize,
}

impl Message {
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
}

/// Stops the build, at the place of the outermost tracked caller.
#[track_caller]
pub(super) const fn fail(mut pieces: &[Piece<'_>]) -> ! {
    let mut message = Message { bytes: [0; CAPACITY], length: 0 };
    while let [piece, rest @ ..] = pieces {
        match piece {
            Piece::Text(text) => message.push(text.as_bytes()),
            Piece::Number(number) => {
                message.push(if *number < 0 { b"-" } else { b"" });
                message.push_digits(number.unsigned_abs());
            }
        }
        pieces = rest;
    }
    match std::str::from_utf8(message.bytes.split_at(message.length).0) {
        Ok(text) => panic!("{}", text),
        Err(_) => panic!("invalid declaration"),
    }
}
