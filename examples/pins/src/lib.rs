//! Adds pinned tasks to MoltZap.

pub mod checks;
pub mod server;

/// The lines that this extension adds.
pub mod lines {
    use moltzap_protocol::layers::{identity::AgentId, task::TaskId, transport::NotFoundError};
    use moltzap_protocol::prelude::*;

    declare! {
        /// Pins a task, and tells its participants.
        rpc! { layer = task, method = "task/pin", params = { task_id: TaskId }, result = {}, errors = [NotFoundError] }
        /// A participant has pinned a task.
        notification! { layer = task, method = "task/pinned", params = { task_id: TaskId, by: AgentId } }
    }
}

moltzap_protocol::protocol! {
    extends = moltzap_protocol::catalog,
    // MoltZap's own clients would refuse the new notification, so the version rises.
    version = "2027.101.0",
    modules = [lines],
    catalogs = { AgentClient = [agent] },
}
