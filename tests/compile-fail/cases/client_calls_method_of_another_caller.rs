use moltzap_protocol::catalog::AgentClient;
use moltzap_protocol::layers::task::{TaskClose, TaskCloseParams};
use moltzap_protocol_net::Client;

async fn close(agent: Client<AgentClient>, params: TaskCloseParams) {
    let _ = agent.call::<TaskClose>(&params).await;
}

fn main() {}
