//! Declared objects. The macros only describe them, and this module does the work.
//!
//! A struct, or one variant of an enum, is a **record**. Its [`Record`] impl names the types of its
//! fields as a tuple, the **row**, and says how to put the record together and take it apart.
//! Reading, writing, `Debug`, `Clone` and `PartialEq` are generic over that row, so they are compiled
//! for each type but checked only once.

mod field;
mod flatten;
mod layout;
mod operations;
mod positional;
mod row;
pub mod structs;
mod trial;
pub mod unions;

pub use field::{Hole, Literal, OnTheWire, Typed};
pub use layout::{
    Brackets, Layout, Record, Refs, Values, absent_member, flattened_member, literal_member,
    member, other_members, typed_member, whole_member,
};
pub use operations::layout;
