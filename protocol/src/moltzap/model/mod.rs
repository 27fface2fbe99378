//! MoltZap's executable specification: the result of every call, and all that it causes.
//!
//! The model is pure. Time, fresh ids and keys are inputs, so the same inputs always give the same
//! outputs. [`apply_call`] takes a call; the other inputs are methods of [`ReferenceState`].
//!
//! ```
//! use moltzap_protocol::catalog::Server;
//! use moltzap_protocol::layers::task::{TaskList, TaskListErrors, TaskListParams};
//! use moltzap_protocol::model::{ConnectionId, Given, ReferenceState, apply_call};
//! use moltzap_protocol::rpc::Request;
//!
//! let request = Request { id: "1".into(), call: Server::TaskList(TaskListParams::new()) };
//! let (state, outcome) = apply_call(ReferenceState::default(), ConnectionId(1), request, Given::nth(0, 0));
//!
//! assert!(matches!(outcome.status.of::<TaskList>(), Some(Err(TaskListErrors::Unauthorized(_)))));
//! assert_eq!(state.tick().get(), 1);
//! ```

mod agents;
mod apps;
mod authorization;
mod call;
mod callbacks;
mod connections;
mod contacts;
mod conversations;
mod correction;
mod input;
mod leases;
mod messages;
mod outcome;
mod paging;
mod presence;
mod records;
mod registration;
mod state;
mod step;
mod tasks;
mod tick;

pub use authorization::{Access, Authorization, authorization_outcome};
pub use call::{apply_call, is_idempotent};
pub use correction::Correction;
pub use input::{Config, ConnectionId, Credentials, Given};
pub use outcome::{Answer, CallbackId, Effects, Event, Outcome, Sent, Status};
pub use records::StoredMessage;
pub use registration::{Admitted, Refusal};
pub use state::ReferenceState;
pub use tick::LogicalTick;
