//! The engine over a scripted transport, with a paused clock.

mod interleavings;
mod scripted;
