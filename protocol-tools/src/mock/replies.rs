//! The file of canned replies.

use moltzap_protocol::rpc::{RpcError, Side};
use moltzap_protocol::schema::{Bundle, parse_json};
use moltzap_protocol::wire::{Invalid, JsonValue, RawJson};

use crate::text::printable;
use crate::values::by_name;

mod file {
    use moltzap_protocol::dsl::*;

    entity! { name = Failure, fields = { code: i32, message: String, data: Option<JsonValue> } }
    entity! { name = Entry, fields = {
        method: String, params: Option<JsonValue>, result: Option<JsonValue>, error: Option<Failure>,
    } }
}

/// What is wrong with a file of canned replies, and where.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{}", printable(.0))]
pub struct RepliesError(String);

/// The answer to some calls of one method.
#[derive(Debug, Clone)]
pub(super) struct Canned {
    /// By name. Without them it is the answer to every call.
    pub(super) params: Option<JsonValue>,
    pub(super) outcome: Result<JsonValue, RpcError>,
}

/// Each reply with its method, once all have been checked against `bundle`.
pub(super) fn read(bundle: &Bundle, text: &str) -> Result<Vec<(String, Canned)>, RepliesError> {
    let json = parse_json(text).map_err(|fault| RepliesError(fault.to_string()))?;
    let checked = json.parse().and_then(|entries: Vec<file::Entry>| {
        let entries = entries.into_iter().enumerate();
        entries
            .map(|(at, it)| check(bundle, it).map_err(|fault| fault.under(&at.to_string())))
            .collect()
    });
    checked.map_err(|fault| RepliesError(fault.to_string()))
}

fn check(bundle: &Bundle, entry: file::Entry) -> Result<(String, Canned), Invalid> {
    let file::Entry { method: name, params, result, error } = entry;
    let method =
        bundle.method(&name).filter(|it| it.result.is_some() && it.is_sent_by(Side::Client));
    let method = method.ok_or_else(|| {
        Invalid::new("a call that the client makes", format!("{name:?}")).under("method")
    })?;
    if let Some(params) = &params {
        bundle.call(&name, params.clone()).map_err(|fault| fault.under("params"))?;
    }
    let outcome = match (result, error) {
        (Some(result), None) => {
            bundle
                .check_result(method, &RawJson::of(&result))
                .map_err(|fault| fault.under("result"))?;
            Ok(result)
        }
        (None, Some(file::Failure { code, message, data })) => {
            let error = data.iter().fold(RpcError::new(code, message), RpcError::with_data);
            bundle.check_error(&error).map_err(|fault| fault.under("error"))?;
            Err(error)
        }
        (Some(_), Some(_)) => return Err(Invalid::new("a result or an error", "both")),
        (None, None) => return Err(Invalid::new("a result or an error", "neither")),
    };
    let params = params.map(|it| by_name(bundle.graph(), method.params, &it));
    Ok((name, Canned { params, outcome }))
}
