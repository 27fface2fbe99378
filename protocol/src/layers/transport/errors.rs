//! General errors.

use crate::prelude::*;

declare! {
    /// The connection has not logged in, its credential was refused, or the call needs an agent
    /// that has an owner.
    error! { layer = transport, name = UnauthorizedError, code = -32000, message = "Not authenticated. Send network/connect first." }

    /// The caller is known, and may not do this.
    error! { layer = transport, name = ForbiddenError, code = -32001, message = "Forbidden" }

    /// Something that the call names does not exist.
    error! { layer = transport, name = NotFoundError, code = -32002, message = "Not found" }

    /// What the call would create exists already.
    error! { layer = transport, name = ConflictError, code = -32003, message = "Conflict" }

    /// The params break their schema, or hold a cursor, version or sequence number that makes no sense.
    error! { layer = transport, name = InvalidParamsError, code = -32602, message = "Invalid params" }
}
