//! Values that a schema takes, and values that it just misses.
//!
//! Witnesses, examples and property tests all come from the one [`Generator`]. It has no randomness
//! of its own: whoever uses it makes its choices.
//!
//! ```
//! use moltzap_protocol::schema::generate::{Generator, Style};
//! use moltzap_protocol::schema::graph::Graph;
//! use moltzap_protocol::wire::{Int, List, Wire};
//!
//! let (graph, root) = Graph::of_shape(<List<Int<5, 9>, 2>>::SHAPE);
//! let value = Generator::new(&graph, Style::Ordinary, &mut |_| 0).value(root);
//! assert_eq!(value.unwrap().to_string(), "[5,5]");
//! ```

mod containers;
mod generator;
mod near_miss;
mod numbers;
mod strings;

pub use generator::{Generator, Style};
pub use near_miss::NearMiss;
pub(super) use numbers::numbers_around;
