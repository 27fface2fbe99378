//! Stands between a client and a server, and writes a capture of what passes.
//!
//! ```
//! use moltzap_protocol::rpc::Side;
//! use moltzap_protocol_tools::record::Recorder;
//!
//! let path = std::env::temp_dir().join(format!("recorded-{}.jsonl", std::process::id()));
//! let recording = Recorder::new(&path)?.start(|trouble| eprintln!("{trouble}"));
//! let (frame, mut server) = (r#"{"jsonrpc":"2.0","method":"hello"}"#, Vec::new());
//! recording.tap(Side::Client).pass(frame.as_bytes(), &mut server)?;
//! recording.finish();
//!
//! assert_eq!(server, frame.as_bytes());
//! assert!(std::fs::read_to_string(&path)?.starts_with(r#"{"as":"client-inbound""#));
//! # std::fs::remove_file(path)?;
//! # Ok::<(), std::io::Error>(())
//! ```

mod mask;
mod queue;
mod recorder;
mod split;
mod writer;

pub use recorder::{Recorder, Recording, Tap};
pub use writer::Trouble;
