use moltzap_protocol::{layers::network::Policy, prelude::*};

rpc! { layer = task, method = "item/get", params = {}, result = { policy: Policy } }

fn main() {}
