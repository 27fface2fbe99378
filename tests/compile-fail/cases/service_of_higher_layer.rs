use moltzap_protocol::layer::{app, task};
use moltzap_protocol::rpc::{Cx, Provides, Service};

struct Leases;

impl Service for Leases {
    type Layer = app;
}

fn send(cx: Cx<'_, task, impl Provides<Leases>>) {
    cx.service::<Leases>();
}

fn main() {}
