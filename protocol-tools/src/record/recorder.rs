//! A recording, from opening its file to its end.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::sync::Arc;
use std::thread::JoinHandle;

use moltzap_protocol::rpc::Side;
use moltzap_protocol::schema::Bundle;

use super::mask::Masker;
use super::queue::{Chunk, Queue};
use super::writer::{Trouble, Writer};
use crate::capture::Judge;

/// How each line that we write begins.
const LINE_START: &[u8] = b"{\"as\":";

/// The options of a [`Recording`].
pub struct Recorder(Writer);

impl Recorder {
    /// Opens the capture at `path`, which only its owner can then read. An editor starts its server again and
    /// again, so a recording that is there already is added to. Any other file gets `.old` after its name.
    pub fn new(path: &Path) -> io::Result<Self> {
        if path.is_file() && !is_a_recording(path)? {
            let aside = path.with_added_extension("old");
            if aside.try_exists()? {
                return Err(io::Error::other(format!(
                    "it is no recording, and {} is there too",
                    aside.display()
                )));
            }
            std::fs::rename(path, aside)?;
        }
        let mut options = File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let mut file = options.append(true).create(true).open(path)?;
        let mut lines = 0;
        if file.metadata()?.is_file() {
            #[cfg(unix)]
            file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o600))?;
            lines = end_the_last_line(&mut file, BufReader::new(File::open(path)?))?;
        }
        Ok(Self(Writer { file: Some(file), lines, judge: None, masker: None }))
    }

    /// Masks the secret brands of `bundle` in the capture.
    #[must_use]
    pub fn masking(mut self, bundle: &Bundle) -> Self {
        self.0.masker = Masker::new(bundle);
        self
    }

    /// Reports each frame that `judge` rejects.
    #[must_use]
    pub fn judged_by(mut self, judge: Judge) -> Self {
        self.0.judge = Some(judge);
        self
    }

    /// Starts the thread that writes the capture. `report` is called on that thread.
    pub fn start(self, report: impl FnMut(Trouble) + Send + 'static) -> Recording {
        let queue = Arc::<Queue>::default();
        let shared = Arc::clone(&queue);
        Recording { queue, writer: Some(std::thread::spawn(move || self.0.run(&shared, report))) }
    }
}

fn is_a_recording(path: &Path) -> io::Result<bool> {
    let mut start = Vec::new();
    File::open(path)?.take(LINE_START.len() as u64).read_to_end(&mut start)?;
    Ok(LINE_START.starts_with(&start))
}

/// Gives the number of lines.
fn end_the_last_line(file: &mut File, mut old: BufReader<File>) -> io::Result<u64> {
    let (mut lines, mut last) = (0, b'\n');
    while let chunk @ [.., end] = old.fill_buf()? {
        (lines, last) = (lines + memchr::memchr_iter(b'\n', chunk).count() as u64, *end);
        let length = chunk.len();
        old.consume(length);
    }
    if last != b'\n' {
        file.write_all(b"\n")?;
        lines += 1;
    }
    Ok(lines)
}

/// A capture that is being written. Dropping it waits until all that has passed is in the file.
pub struct Recording {
    queue: Arc<Queue>,
    writer: Option<JoinHandle<()>>,
}

impl Recording {
    /// A tap for what `sender` sends. Give each of the two a thread.
    pub fn tap(&self, sender: Side) -> Tap {
        Tap { queue: Arc::clone(&self.queue), sender }
    }

    /// Waits until all that has passed is in the file.
    pub fn finish(self) {}
}

impl Drop for Recording {
    fn drop(&mut self) {
        self.queue.close();
        self.writer.take().map(JoinHandle::join);
    }
}

/// One direction of a [`Recording`].
pub struct Tap {
    queue: Arc<Queue>,
    sender: Side,
}

impl Tap {
    /// Copies `from` to `to` as the bytes come, until either ends. They may be framed by lines or by `Content-Length`.
    pub fn pass(self, from: impl Read, mut to: impl Write) -> io::Result<()> {
        let mut from = BufReader::with_capacity(64 << 10, from);
        loop {
            let bytes = match from.fill_buf() {
                Ok([]) => return Ok(()),
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                bytes => bytes?,
            };
            // A request is queued before it is passed on, so that its reply cannot come before it in the capture.
            self.queue.push(Chunk { sender: self.sender, bytes: bytes.to_vec() });
            to.write_all(bytes).and_then(|()| to.flush())?;
            let length = bytes.len();
            from.consume(length);
        }
    }
}

macro_rules! opaque_debug {
    ($($name:ident),*) => {$(
        impl std::fmt::Debug for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.debug_struct(stringify!($name)).finish_non_exhaustive()
            }
        }
    )*};
}
opaque_debug!(Recorder, Recording, Tap);
