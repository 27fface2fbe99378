//! The blocks. Each follows from its number, so only the head is stored.

use futures_util::{Stream, stream};
use tokio::sync::watch;

use super::protocol::{Block, Bytes, Header, Height, Quantity, Tag};

pub fn quantity(number: impl Into<u128>) -> Quantity {
    Quantity::new(format!("{:#x}", number.into())).expect("hex has no leading zeros")
}

/// `number`, padded to `length` bytes.
pub fn bytes(number: u64, length: usize) -> Bytes {
    Bytes::new(format!("0x{number:00$x}", 2 * length)).expect("the number fits")
}

#[derive(Default)]
pub struct Chain {
    head: watch::Sender<u64>,
}

impl Chain {
    pub fn head(&self) -> u64 {
        *self.head.borrow()
    }

    /// Adds a block, and gives its number.
    pub fn mine(&self) -> u64 {
        let mut mined = 0;
        self.head.send_modify(|head| {
            *head += 1;
            mined = *head;
        });
        mined
    }

    /// The number of the block at `height`, if there is one.
    pub fn find(&self, height: &Height) -> Option<u64> {
        match height {
            Height::Tag(Tag::Earliest) => Some(0),
            Height::Tag(_) => Some(self.head()),
            Height::Hash(hex) => u64::from_str_radix(&hex[2..], 16)
                .ok()?
                .checked_sub(1)
                .filter(|it| *it <= self.head()),
            Height::Number(hex) => {
                u64::from_str_radix(&hex[2..], 16).ok().filter(|it| *it <= self.head())
            }
        }
    }

    /// The head, and then each new block. A slow reader misses none, and nothing piles up for it.
    pub fn heads(&self) -> impl Stream<Item = Header> + use<> {
        stream::unfold((self.head.subscribe(), self.head()), |(mut head, next)| async move {
            head.wait_for(|head| *head >= next).await.ok()?;
            Some((header(next), (head, next + 1)))
        })
    }
}

pub fn block(number: u64) -> Block {
    Block::new(header(number), quantity(512_u32), Vec::new(), Vec::new())
}

fn header(number: u64) -> Header {
    let zeros = |length| bytes(0, length);
    Header {
        hash: bytes(number + 1, 32),
        parent_hash: bytes(number, 32),
        sha3_uncles: zeros(32),
        state_root: zeros(32),
        transactions_root: zeros(32),
        receipts_root: zeros(32),
        mix_hash: zeros(32),
        miner: zeros(20),
        logs_bloom: zeros(256),
        nonce: zeros(8),
        extra_data: zeros(1),
        number: quantity(number),
        difficulty: quantity(0_u32),
        gas_limit: quantity(30_000_000_u32),
        gas_used: quantity(0_u32),
        timestamp: quantity(1_700_000_000 + 12 * number),
    }
}
