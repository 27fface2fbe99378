//! Gives the outcome of a call its type.

use moltzap_protocol::rpc::{Call, Errors, Invocation, Limits};

use crate::engine::Outcome;
use crate::error::CallError;

pub(crate) fn typed<M: Call>(
    outcome: Outcome,
    limits: Limits,
) -> Result<M::Result, CallError<M::Errors>> {
    let result = outcome.map_err(|error| error.map(Errors::from_wire))?;
    limits.parse(&result).map_err(|fault| CallError::InvalidReply(fault.under("result")))
}

/// For a method that is chosen at run time, the result is checked and stays text.
pub(crate) fn checked(call: &impl Invocation, outcome: Outcome) -> Outcome {
    let result = outcome?;
    call.check_result_of(&result)
        .map_err(|fault| CallError::InvalidReply(fault.under("result")))?;
    Ok(result)
}
