// What a ceiling crate does: it mounts a layer's files beside only the layers beneath it.
pub mod layers {
    pub use moltzap_protocol::layers::{identity, transport};

    pub mod task {
        pub use crate::layers::{identity::AgentId, transport::NotFoundError};

        pub use crate::layers::app::DispatchId;
        pub use crate::layers::network::Policy;
    }
}

fn main() {}
