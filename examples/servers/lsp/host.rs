//! The life of a language server, from `initialize` to `exit`.

use std::collections::HashMap;
use std::process::ExitCode;
use std::sync::Mutex;

use moltzap_protocol::rpc::{MalformedFrame, RequestId, RpcError};
use moltzap_protocol_net::{Cancel, Connection, Host, Incoming, Peer};

use super::document::Document;
use super::protocol::{CancelledError, ClientNotification, Protocol, TooEarlyError};

pub type Editor = Connection<Protocol, Mutex<Workspace>>;

#[derive(Default)]
pub struct Workspace {
    pub phase: Phase,
    pub documents: HashMap<String, Document>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Phase {
    #[default]
    Starting,
    Running,
    ShutDown,
}

#[derive(Default)]
pub struct Language {
    pub phase_at_exit: Mutex<Phase>,
}

impl Language {
    pub fn exit_code(&self) -> ExitCode {
        match *self.phase_at_exit.lock().unwrap() {
            Phase::ShutDown => ExitCode::SUCCESS,
            Phase::Starting | Phase::Running => ExitCode::FAILURE,
        }
    }
}

impl Host<Protocol> for Language {
    type State = Mutex<Workspace>;

    fn open(&self, _: &Peer<Protocol>) -> Self::State {
        Mutex::default()
    }

    async fn authorize(
        &self,
        editor: &Editor,
        incoming: Incoming<'_, Protocol>,
    ) -> Result<(), RpcError> {
        check_phase(editor, incoming.method())
    }

    fn malformed(&self, editor: &Editor, frame: &MalformedFrame, _: &str) -> Option<RpcError> {
        check_phase(editor, frame.method()?).err()
    }

    fn cancellation(&self, notification: &ClientNotification) -> Option<Cancel> {
        let ClientNotification::CancelRequest(params) = notification else { return None };
        Some(Cancel::with_error(RequestId::of(&params.id).ok()?, CancelledError::new()))
    }
}

fn check_phase(editor: &Editor, method: &str) -> Result<(), RpcError> {
    match (editor.state().lock().unwrap().phase, method) {
        (_, "exit") | (Phase::Starting, "initialize") | (Phase::Running, _) => Ok(()),
        (Phase::Starting, _) => Err(TooEarlyError::new().into()),
        (Phase::ShutDown, _) => {
            Err(RpcError::new(RpcError::INVALID_REQUEST, "The server has shut down"))
        }
    }
}
