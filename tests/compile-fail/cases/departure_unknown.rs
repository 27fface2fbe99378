use moltzap_protocol::prelude::*;

declare! {}
protocol! { departures = [NoBatch] }

fn main() {}
