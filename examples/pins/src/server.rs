//! Answers the extension's call. The reference server answers all of MoltZap's.

use moltzap_protocol::layer;
use moltzap_protocol::layers::transport::NotFoundError;
use moltzap_protocol::rpc::{Cx, Reply};
use moltzap_protocol_testkit::server::Session;

use crate::lines::*;
use crate::{Protocol, handlers};

/// The extension's handlers.
pub struct Pins;

impl handlers::task::ServerHandler<Session<Protocol>> for Pins {
    async fn task_pin(
        &self,
        cx: Cx<'_, layer::task, Session<Protocol>>,
        params: TaskPinParams,
    ) -> Reply<TaskPin> {
        let participants = cx.model(|state| Vec::from_iter(state.participants(params.task_id)));
        if !participants.contains(&cx.agent()) {
            return Err(NotFoundError::new().into());
        }
        cx.notify::<TaskPinned>(participants, &TaskPinnedParams::new(params.task_id, cx.agent()))?;
        Ok(TaskPinResult::new())
    }
}
