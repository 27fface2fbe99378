use moltzap_protocol::prelude::*;

error! { layer = task, name = BusyError, code = -32098, message = "Busy" }
error! { layer = task, name = BrokenError, code = -32603, message = "Broken" }

fn main() {}
