use moltzap_protocol::prelude::*;

rpc! { layer = task, method = "", params = {}, result = {} }
rpc! { layer = task, method = "rpc.discover", params = {}, result = {} }
rpc! { layer = task, method = "2fa/check", params = {}, result = {} }
rpc! { layer = task, method = task/open, params = {}, result = {} }

fn main() {}
