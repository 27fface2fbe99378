//! The JSON reader and writer. Decoding is one pass from text to a checked, typed value.

mod decimal;
pub(crate) mod members;
mod number;
mod reader;
pub(crate) mod scan;
mod skip;
mod string;
pub(crate) mod trials;
mod writer;

pub(crate) use decimal::Decimal;
pub(crate) use number::Number;
pub(crate) use reader::Mark;
pub use reader::Reader;
pub(crate) use skip::refuse_duplicates;
pub use writer::{ObjectWriter, Writer};
