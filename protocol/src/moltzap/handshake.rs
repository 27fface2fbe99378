//! The version check of `network/connect`.

use crate::layers::network::{
    MismatchReason, NetworkConnectErrors, ProtocolMismatchError, ProtocolMismatchErrorData,
};
use crate::layers::transport::InvalidParamsError;
use crate::rpc::{RpcError, Within};
use crate::{InvalidProtocolVersion, compare_protocol_version};

/// Why a client's range of versions was refused. It converts into the error that a server sends.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum ProtocolRangeError {
    /// The server's version lies outside the range. This is sent as [`ProtocolMismatchError`].
    #[error(
        "{}: the server speaks {}, and the client {} to {}",
        .0.reason, .0.server_version, .0.client_min_protocol, .0.client_max_protocol
    )]
    Mismatch(ProtocolMismatchErrorData),
    /// A version is malformed. This is sent as [`InvalidParamsError`].
    #[error(transparent)]
    InvalidVersion(#[from] InvalidProtocolVersion),
}

/// Checks that `server` lies from `min` to `max`, both included.
///
/// `max` is looked at first, and `min` only if that passes. Nothing checks that `min <= max`.
///
/// ```
/// use moltzap_protocol::layers::network::MismatchReason;
/// use moltzap_protocol::{PROTOCOL_VERSION, ProtocolRangeError, check_protocol_range};
///
/// assert!(check_protocol_range("2026.1.0", "2027", PROTOCOL_VERSION).is_ok());
/// assert!(matches!(
///     check_protocol_range("1", "2", PROTOCOL_VERSION),
///     Err(ProtocolRangeError::Mismatch(data)) if data.reason == MismatchReason::ServerAboveClientMax
/// ));
/// ```
pub fn check_protocol_range(min: &str, max: &str, server: &str) -> Result<(), ProtocolRangeError> {
    let reason = if compare_protocol_version(server, max)?.is_gt() {
        MismatchReason::ServerAboveClientMax
    } else if compare_protocol_version(server, min)?.is_lt() {
        MismatchReason::ServerBelowClientMin
    } else {
        return Ok(());
    };
    let data = ProtocolMismatchErrorData::new(min.into(), max.into(), server.into(), reason);
    Err(ProtocolRangeError::Mismatch(data))
}

impl From<ProtocolRangeError> for RpcError {
    fn from(error: ProtocolRangeError) -> Self {
        match error {
            ProtocolRangeError::Mismatch(data) => {
                ProtocolMismatchError::new().with_data(&data).into()
            }
            ProtocolRangeError::InvalidVersion(invalid) => {
                InvalidParamsError::new().with_message(invalid.to_string()).into()
            }
        }
    }
}

#[diagnostic::do_not_recommend]
impl Within<NetworkConnectErrors> for ProtocolRangeError {}
