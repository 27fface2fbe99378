use moltzap_protocol::prelude::*;

rpc! { layer = identty, method = "item/get", params = { n: u8 }, result = {} }

fn uses(params: ItemGetParams) -> u8 {
    params.n
}

fn main() {}
