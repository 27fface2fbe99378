//! The limits of a document.

/// The largest integer that a JavaScript peer reads exactly, and so the largest on the wire.
pub const MAX_SAFE_INTEGER: i64 = (1 << 53) - 1;

/// How many levels of arrays and objects a document may have, unless set otherwise.
pub const DEFAULT_DEPTH: usize = 128;

/// How many bytes of memory a decoded document may take besides its strings, unless set otherwise.
pub const DEFAULT_MEMORY: usize = 256 << 20;

/// The highest depth limit that can be set. This much fits a 2 MiB stack in a debug build.
pub const MAX_DEPTH: usize = 512;
