use moltzap_protocol::prelude::*;

error! { name = RevertedError, code = 3, message = "Reverted", data = u8, required_data = u8 }

fn main() {}
