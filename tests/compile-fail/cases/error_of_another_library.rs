use moltzap_protocol::prelude::*;
use moltzap_protocol::rpc::Reply;

rpc! { layer = task, method = "item/get", params = {}, result = u8 }

async fn handle(text: &str) -> Reply<ItemGet> {
    Ok(text.parse::<u8>()?)
}

fn main() {
    let _ = handle;
}
