//! OpenRPC 1.x. Our own exports have extensions that say what OpenRPC cannot, and are read exactly.

mod errors;
mod methods;

pub use methods::read;
