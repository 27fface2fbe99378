//! MoltZap's catalogs: who may send what. Each is a closed enum with a variant per method.

use crate::layers::{app, identity, network, task, transport};

/// The version of MoltZap that this crate speaks.
pub const PROTOCOL_VERSION: &str = "2026.529.0";

crate::protocol! {
    /// The MoltZap protocol.
    name = "MoltZap",
    version = PROTOCOL_VERSION,
    ids = strings,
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
