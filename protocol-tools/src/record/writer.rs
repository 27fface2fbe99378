//! Turns the bytes that have passed into the lines of a capture, on a thread of its own.

use std::fs::File;
use std::io::{self, Write};

use moltzap_protocol::rpc::Side;

use super::mask::Masker;
use super::queue::Queue;
use super::split::Splitter;
use crate::capture::{Judge, Judgement};

/// What a recording reports as it goes.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Trouble {
    /// A frame breaks the protocol.
    #[error("{0}")]
    Frame(Judgement),
    /// The capture cannot be written. The traffic goes on without it.
    #[error("cannot write the capture, which ends here: {0}")]
    File(io::Error),
}

pub(super) struct Writer {
    /// It is gone once it has failed.
    pub(super) file: Option<File>,
    /// How many lines the file has.
    pub(super) lines: u64,
    pub(super) judge: Option<Judge>,
    pub(super) masker: Option<Masker>,
}

impl Writer {
    pub(super) fn run(mut self, queue: &Queue, mut report: impl FnMut(Trouble)) {
        let [mut from_client, mut from_server] = [Splitter::default(), Splitter::default()];
        for chunk in
            std::iter::repeat_with(|| queue.take()).take_while(|it| !it.is_empty()).flatten()
        {
            let splitter =
                if chunk.sender == Side::Client { &mut from_client } else { &mut from_server };
            splitter.feed(&chunk.bytes, |frame| self.write(chunk.sender, frame, &mut report));
        }
        from_client.finish(|frame| self.write(Side::Client, frame, &mut report));
        from_server.finish(|frame| self.write(Side::Server, frame, &mut report));
    }

    fn write(&mut self, sender: Side, frame: &[u8], report: &mut impl FnMut(Trouble)) {
        let text = String::from_utf8_lossy(frame);
        let masked =
            self.masker.as_mut().map_or_else(|| (*text).into(), |it| it.masked(sender, &text));
        let (connection, quoted) = (std::process::id(), serde_json::Value::from(&*masked));
        let line = format!(
            "{{\"as\":\"{sender}-inbound\",\"connection\":{connection},\"text\":{quoted}}}\n"
        );
        // Broken UTF-8 stays broken, or `check` would pass a frame that its receiver cannot read.
        let is_utf8 = matches!(text, std::borrow::Cow::Borrowed(_));
        let line = if is_utf8 {
            line.into_bytes()
        } else {
            Vec::from_iter(line.split('\u{fffd}').map(str::as_bytes)).join(&0xff)
        };

        // Each line is one write, so a kill leaves whole lines, and so do two recorders of one file.
        if let Some(Err(error)) = self.file.as_mut().map(|file| file.write_all(&line)) {
            self.file = None;
            report(Trouble::File(error));
        }
        self.lines += 1;
        let Some(judge) = &mut self.judge else { return };
        let judgements = if is_utf8 {
            judge.judge(sender, &text)
        } else {
            vec![Judgement::unreadable("it is not UTF-8".into())]
        };
        for judgement in judgements.into_iter().filter(Judgement::is_rejected) {
            report(Trouble::Frame(Judgement { line: self.lines, ..judgement }));
        }
    }
}
