use moltzap_protocol::prelude::*;

rpc! { method = "a", caller = [agent, app], params = (), result = () }
rpc! { method = "b", caller = [], params = (), result = () }
rpc! { method = "c", caller = [server, server], params = (), result = () }

fn main() {}
