//! MoltZap's catalogs: who may send what. Each is a closed enum with a variant per method.
//!
//! ```
//! use moltzap_protocol::catalog::{AgentClient, Server, decode_client_inbound, decode_server_inbound};
//! use moltzap_protocol::rpc::{Catalog, Frame, MalformedKind};
//!
//! let text = r#"{"jsonrpc":"2.0","id":"1","method":"task/list","params":{"limit":5}}"#;
//! let Ok(Frame::Request(request)) = decode_client_inbound(text) else { panic!() };
//! assert!(matches!(request.call, Server::TaskList(_)));
//!
//! // No server calls that method, and no plain agent may close a task.
//! assert_eq!(decode_server_inbound(text).unwrap_err().kind(), MalformedKind::UnknownMethod);
//! assert!(AgentClient::INFO.find("task/close").is_none());
//! ```

use crate::layers::{app, identity, network, task, transport};

/// The version of MoltZap that this crate speaks.
pub const PROTOCOL_VERSION: &str = "2026.529.0";

crate::protocol! {
    /// The MoltZap protocol.
    name = "MoltZap",
    version = PROTOCOL_VERSION,
    ids = strings,
    departures = [NoBatches, NoNullIds, AnswerEveryBadFrame, DecodeNotificationsOfBothSides],
    modules = [
        transport::errors,
        identity::agents, identity::contacts, identity::registration,
        network::connect, network::presence,
        task::conversations, task::messages, task::tasks,
        app::apps, app::callbacks, app::dispatch,
    ],
    default_caller = agent,
    catalogs = {
        /// What any agent may call.
        AgentClient = [agent],
        /// What the connection that serves an app may call.
        TaskMaster = [agent, task_master],
        /// Every call that a server answers.
        Server = [agent, task_master],
        /// What a server asks of a task master.
        TaskCallback = [server],
        /// What a server announces.
        Notification = notifications,
    },
}
