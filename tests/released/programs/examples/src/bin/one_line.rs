//! The smallest program: one line declares a method, and its schema follows.

use moltzap_protocol::layers::{identity::AgentId, task::TaskId};
use moltzap_protocol::{prelude::*, schema};

rpc! { layer = task, method = "task/create", params = { title: Text<1, 200>, invited: List<AgentId, 1, 50> }, result = { id: TaskId } }

fn main() -> Result<(), schema::BundleError> {
    println!("params: {:#}", schema::of::<TaskCreateParams>()?);
    println!("result: {:#}", schema::of::<TaskCreateResult>()?);
    if let Err(fault) = TaskCreateParams::from_json(r#"{"title": "Ship it", "invited": ["bob"]}"#) {
        println!("refused: {fault}");
    }
    Ok(())
}
