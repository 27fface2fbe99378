use moltzap_protocol::prelude::*;

rpc! { method = "a", params = [block: Option<u8>, address: String], result = () }
rpc! { method = "b", params = [first: u8, ..], result = () }
rpc! { method = "c", params = Vec<u8>, either_way, result = () }

fn main() {}
