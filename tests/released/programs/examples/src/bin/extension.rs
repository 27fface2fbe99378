//! Adds a method to MoltZap. It is decoded beside the built-in ones.

use moltzap_protocol::rpc::{Catalog, Frame};

mod pins {
    use moltzap_protocol::layers::{task::TaskId, transport::NotFoundError};
    use moltzap_protocol::prelude::*;

    declare! {
        /// Keeps a task at the top of the caller's list.
        rpc! { layer = task, method = "task/pin", params = { task_id: TaskId }, result = {}, errors = [NotFoundError] }
    }
}

moltzap_protocol::protocol! {
    extends = moltzap_protocol::catalog,
    modules = [pins],
    default_caller = agent,
    catalogs = { AgentClient = [agent], Server = [agent] },
}

fn main() {
    for text in [
        r#"{"jsonrpc":"2.0","id":"1","method":"task/pin","params":{"taskId":"577aed9d-e39c-4c67-8471-632d65bb279f"}}"#,
        r#"{"jsonrpc":"2.0","id":"2","method":"task/list","params":{}}"#,
        r#"{"jsonrpc":"2.0","id":"3","method":"task/pin","params":{}}"#,
    ] {
        match decode_client_inbound(text) {
            Ok(Frame::Request(request)) => match request.call {
                Server::TaskPin(params) => println!("pin {}", params.task_id),
                Server::Base(built_in) => println!("built in: {}", built_in.method()),
            },
            Ok(_) => println!("not a request"),
            Err(malformed) => println!("{malformed}"),
        }
    }
}
