//! Batches: several frames in one array.

use super::{Departure, Dialect, Limits, MalformedFrame, MalformedKind};
use crate::wire::{Invalid, MAX_DEPTH, Reader};

impl Dialect {
    /// The text of each frame of a batch, or `None` if `text` is no batch in this dialect.
    ///
    /// Each frame is then decoded on its own, and the replies go back as one array. An error here is
    /// about the whole batch, and its reply is no array.
    #[inline]
    pub fn split_batch(
        self,
        text: &str,
        limits: Limits,
    ) -> Option<Result<Vec<&str>, MalformedFrame>> {
        let is_batch = text.trim_ascii_start().starts_with('[') && !self.has(Departure::NoBatches);
        is_batch.then(|| split(text, limits))
    }
}

fn split(text: &str, limits: Limits) -> Result<Vec<&str>, MalformedFrame> {
    limits.check_size(text).map_err(|fault| MalformedFrame::new(MalformedKind::TooLarge, fault))?;
    let (mut frames, mut count) = (Vec::new(), 0);
    // A frame that is too deep fails on its own, unless it is past the highest limit that can be set.
    let read = Reader::new(text, MAX_DEPTH + 1).document(|reader| {
        let mut has_more = reader.open_array()?;
        while has_more {
            let start = reader.mark().at;
            reader.skip().map_err(|fault| fault.at_index(count))?;
            count += 1;
            if count <= limits.max_batch() {
                frames.push(text[start..reader.mark().at].trim_ascii());
            }
            has_more = reader.more_items()?;
        }
        Ok(())
    });
    read.map_err(|fault| {
        // Which of the keys inside a frame are secrets is not known yet.
        let frame = format!("/{count}");
        MalformedFrame::new(MalformedKind::of_unreadable(&fault), fault.without_keys_below(&frame))
    })?;
    let kind = match count {
        0 => MalformedKind::InvalidEnvelope,
        _ if count > limits.max_batch() => MalformedKind::TooLarge,
        _ => return Ok(frames),
    };
    Err(MalformedFrame::new(kind, Invalid::of_count("frame", 1, limits.max_batch(), count)))
}
