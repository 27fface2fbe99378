//! The manual's pages, so that their code runs as doctests.
#![cfg(doctest)]

#[doc = include_str!("../README.md")]
mod readme {}

#[doc = include_str!("../docs/dsl.md")]
mod dsl {}

#[doc = include_str!("../docs/frames.md")]
mod frames {}

#[doc = include_str!("../docs/net.md")]
mod net {}
