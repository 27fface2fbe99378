//! Records frames as they pass. A thread of its own masks and writes them, so that neither a large
//! frame nor a slow file holds up a connection.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

use moltzap_protocol::rpc::Side;
use tokio::sync::oneshot;

use super::shared::{explained, lock};
use crate::moltzap::mask::masked;

/// So many bytes may wait for the file. Past that the capture ends, rather than have a gap.
const MOST_WAITING_BYTES: usize = 256 << 20;

/// When the server stops, a file that takes nothing for this long is given up.
const PATIENCE: Duration = Duration::from_secs(2);

pub(super) struct Recorder {
    /// The end of the queue, and what the thread reports when it has emptied that.
    open: Mutex<Option<(mpsc::Sender<Entry>, Written)>>,
    backlog: Arc<Backlog>,
}

type Written = oneshot::Receiver<io::Result<()>>;

#[derive(Default)]
struct Backlog {
    bytes: AtomicUsize,
    has_overflowed: AtomicBool,
}

struct Entry {
    connection: u64,
    sender: Side,
    frame: String,
}

impl Entry {
    fn cost(frame: &str) -> usize {
        frame.len() + size_of::<Self>()
    }
}

impl Recorder {
    pub(super) fn create(path: &Path) -> io::Result<Self> {
        let mut options = File::options();
        // A capture holds what users said to each other.
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let file = options
            .write(true)
            .create(true)
            .truncate(true)
            .open(path)
            .map_err(explained(format!("cannot write {}", path.display())))?;
        let ((queue, entries), (report, written)) = (mpsc::channel(), oneshot::channel());
        let backlog = Arc::<Backlog>::default();
        let shared = Arc::clone(&backlog);
        std::thread::Builder::new()
            .name("capture".into())
            .spawn(move || report.send(write_all(file, &entries, &shared)))?;
        Ok(Self { open: Mutex::new(Some((queue, written))), backlog })
    }

    pub(super) fn record(&self, connection: u64, sender: Side, frame: &str) {
        let Backlog { bytes, has_overflowed } = &*self.backlog;
        if has_overflowed.load(Ordering::Relaxed)
            || bytes.fetch_add(Entry::cost(frame), Ordering::Relaxed) > MOST_WAITING_BYTES
        {
            return has_overflowed.store(true, Ordering::Relaxed);
        }
        let entry = Entry { connection, sender, frame: frame.to_owned() };
        if let Some((queue, _)) = &*lock(&self.open) {
            let _reported_by_finish = queue.send(entry);
        }
    }

    /// Waits for as long as the file keeps taking frames.
    pub(super) async fn finish(&self) -> io::Result<()> {
        let Some((queue, mut written)) = lock(&self.open).take() else { return Ok(()) };
        drop(queue);
        let waiting = || self.backlog.bytes.load(Ordering::Relaxed);
        let outcome = loop {
            let before = waiting();
            match tokio::time::timeout(PATIENCE, &mut written).await {
                Ok(_) if self.backlog.has_overflowed.load(Ordering::Relaxed) => {
                    break Err(io::Error::other("its file did not keep up"));
                }
                Ok(outcome) => break outcome.unwrap_or_else(|lost| Err(io::Error::other(lost))),
                Err(_) if waiting() == before => {
                    break Err(io::Error::other("its file is not being read"));
                }
                Err(_) => {}
            }
        };
        outcome.map_err(explained("the capture is incomplete".into()))
    }
}

/// The file is flushed whenever no frame waits, so that it can be followed.
fn write_all(file: File, entries: &mpsc::Receiver<Entry>, backlog: &Backlog) -> io::Result<()> {
    let mut file = BufWriter::new(file);
    while let Ok(first) = entries.recv() {
        for Entry { connection, sender, frame } in std::iter::once(first).chain(entries.try_iter())
        {
            let text = serde_json::to_string(&masked(&frame))?;
            let line = format!(
                "{{\"as\":\"{sender}-inbound\",\"connection\":{connection},\"text\":{text}}}\n"
            );
            file.write_all(line.as_bytes())?;
            backlog.bytes.fetch_sub(Entry::cost(&frame), Ordering::Relaxed);
        }
        file.flush()?;
    }
    Ok(())
}
