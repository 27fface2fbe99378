//! The model's count of calls.

use crate::wire::Int;

crate::brand! {
    /// Counts calls: each one, even one that fails, adds 1.
    layer = crate::wire::layer::Primitive, name = LogicalTick, base = Int<0>
}

impl Default for LogicalTick {
    fn default() -> Self {
        Self::new(Int::of::<0>())
    }
}
