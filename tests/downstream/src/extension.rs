//! More methods on `MoltZap`'s layers, and a graph of its own above them.

rpckit::layers! { above = rpckit::layer::All, billing }

/// Additions to the layer `task`.
pub mod pins {
    use rpckit::layers::{task::TaskId, transport::NotFoundError};
    use rpckit::prelude::*;

    declare! {
        error! { layer = task, name = PinLimitError, code = 7001, message = "Too many pins" }
        rpc! { layer = task, method = "task/pin", params = { task_id: TaskId }, result = {}, errors = [NotFoundError, PinLimitError] }
        notification! { layer = task, method = "task/pinned", params = { task_id: TaskId } }
    }
}

/// A layer that may use all of `MoltZap`'s.
pub mod billing {
    use rpckit::dsl::*;
    use rpckit::layers::{app::LeaseRecord, network::Policy};

    declare! { rpc! { layer = super::layer::billing, method = "bill/quote", params = { lease: LeaseRecord }, result = Policy } }
}

rpckit::protocol! {
    extends = rpckit::catalog,
    modules = [pins, billing],
    default_caller = agent,
    catalogs = { AgentClient = [agent], Server = [agent], Notification = notifications },
}

#[cfg(test)]
mod tests {
    use rpckit::layers::network::NetworkPingParams;
    use rpckit::rpc::{Catalog, Errors, Frame, RpcError};
    use rpckit::schema::Bundle;

    use super::{AgentClient, AnyError, Protocol, Server, decode_client_inbound};

    #[test]
    fn own_and_built_in_methods_decode_side_by_side() {
        let decode = |id, method, params| {
            decode_client_inbound(&format!(
                r#"{{"jsonrpc":"2.0","id":{id},"method":"{method}","params":{params}}}"#
            ))
        };
        let pin =
            decode("\"1\"", "task/pin", r#"{"taskId":"577aed9d-e39c-4c67-8471-632d65bb279f"}"#);
        assert!(matches!(pin, Ok(Frame::Request(it)) if matches!(it.call, Server::TaskPin(_))));
        let ping = Server::Base(rpckit::catalog::Server::NetworkPing(NetworkPingParams::new()));
        assert!(
            matches!(decode("\"2\"", "network/ping", "{}"), Ok(Frame::Request(it)) if it.call == ping)
        );
        assert_eq!(decode("3", "network/ping", "{}").unwrap_err().path(), "/id");
        assert_eq!(AgentClient::INFO.methods().len(), 23 + 2);
    }

    #[test]
    fn errors_of_both_get_their_types() {
        assert!(matches!(AnyError::from_wire(RpcError::new(7001, "")), AnyError::PinLimit(_)));
        assert!(matches!(
            AnyError::from_wire(RpcError::new(-32002, "")),
            AnyError::Base(rpckit::catalog::AnyError::NotFound(_))
        ));
    }

    #[test]
    fn the_bundle_has_both() {
        let bundle = Bundle::of::<Protocol>().unwrap();
        let size = |pointer| bundle.as_value().pointer(pointer).unwrap().as_array().unwrap().len();
        assert_eq!(
            (bundle.protocol_version(), size("/catalogs/taskMaster")),
            (rpckit::PROTOCOL_VERSION, 33)
        );
        assert_eq!(
            [
                size("/catalogs/server"),
                size("/catalogs/taskCallback"),
                size("/catalogs/notifications")
            ],
            [33, 3, 16]
        );
        assert_eq!([size("/errors"), size("/layers"), size("/layers/5/mayUse")], [14, 6, 5]);
    }
}
