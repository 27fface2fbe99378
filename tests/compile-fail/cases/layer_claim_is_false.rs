moltzap_protocol::layers! { low, high: [low] }

mod low {
    use {crate::layer::*, moltzap_protocol::dsl::*};

    entity! { layer = high, name = Thing, fields = {} }
}

fn main() {}
