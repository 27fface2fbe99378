//! A method with its params, whether the protocol is compiled or loaded.

use std::fmt::Debug;

use super::{AnyParams, Catalog, Side};
use crate::wire::{Invalid, RawJson};

/// A method with params that have been checked: a value of any [`Catalog`], or a
/// [`DynamicCall`](crate::schema::DynamicCall).
pub trait Invocation: Debug + Clone + PartialEq + Send + Sync + 'static {
    /// What its declaration says.
    fn facts(&self) -> Facts<'_>;

    /// Checks `result` against its method's result type.
    fn check_result_of(&self, result: &RawJson) -> Result<(), Invalid>;

    /// Its params, as JSON.
    fn params_text(&self) -> RawJson {
        RawJson::written(|writer| self.name_and_params().1.write_to(writer))
    }

    #[doc(hidden)]
    fn name_and_params(&self) -> (&str, &dyn AnyParams);
}

/// As much of a method's declaration as a connection needs.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Facts<'a> {
    /// Its name on the wire.
    pub name: &'a str,
    /// The side that sends it, unless both may.
    pub only_sender: Option<Side>,
    /// Whether it is safe to retry.
    pub is_idempotent: bool,
    /// Whether its handler has no deadline.
    pub is_long_running: bool,
}

impl<K: Catalog> Invocation for K {
    #[inline]
    fn facts(&self) -> Facts<'_> {
        let method = self.info();
        Facts {
            name: method.name,
            only_sender: (!method.is_two_way).then_some(method.sender),
            is_idempotent: method.idempotent,
            is_long_running: method.long_running,
        }
    }

    fn check_result_of(&self, result: &RawJson) -> Result<(), Invalid> {
        self.info().check_result(result)
    }

    #[inline]
    fn name_and_params(&self) -> (&str, &dyn AnyParams) {
        let (method, params) = self.parts();
        (method.name, params)
    }
}
