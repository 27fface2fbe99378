use moltzap_protocol::layers::{identity::AgentId, task::TaskLeaveParams};

fn leave(agent: AgentId) -> TaskLeaveParams {
    TaskLeaveParams { task_id: agent }
}

fn main() {}
