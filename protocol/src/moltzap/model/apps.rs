//! Apps, and which connection serves each.

use super::records::{AppRecord, Caller};
use super::step::Step;
use super::{ConnectionId, Correction, ReferenceState};
use crate::layers::app::*;
use crate::layers::task::{AppId, DEFAULT_APP_ID};
use crate::layers::transport::ForbiddenError;
use crate::rpc::Reply;

const DEFAULT_TIMEOUT_MILLIS: i64 = 5000;

/// Who answers one of an app's callbacks.
#[derive(Clone, Copy)]
pub(super) enum Judge {
    /// The default app, which answers inside the server.
    Builtin,
    Absent,
    Master(Master),
}

#[derive(Clone, Copy)]
pub(super) struct Master {
    pub(super) connection: ConnectionId,
    pub(super) timeout_millis: i64,
}

impl ReferenceState {
    pub(super) fn judge(&self, app: AppId, hook: fn(&AppHooks) -> &Option<HookEntry>) -> Judge {
        if app == DEFAULT_APP_ID {
            return Judge::Builtin;
        }
        let Some(AppRecord { hooks, master: Some(connection), .. }) =
            self.apps.get(&app.to_string())
        else {
            return Judge::Absent;
        };
        let timeout = hook(hooks).as_ref().and_then(|entry| entry.timeout_ms);
        Judge::Master(Master {
            connection: *connection,
            timeout_millis: timeout.map_or(DEFAULT_TIMEOUT_MILLIS, i64::from),
        })
    }
}

impl Step<'_> {
    pub(super) fn register_app(
        &mut self,
        caller: &Caller,
        params: AppsRegisterParams,
    ) -> Reply<AppsRegister> {
        let AppManifest { app_id: spelt, hooks, .. } = params.manifest;
        let as_uuid = spelt.parse::<AppId>().ok();
        let id = as_uuid.map_or_else(|| spelt.clone(), |id| id.to_string());
        self.corrected(Correction::OneIdSpelling, id != spelt);

        let known = self.state.apps.get(&id);
        if as_uuid == Some(DEFAULT_APP_ID) || known.is_some_and(|app| app.master.is_some()) {
            Err(ForbiddenError::new().with_message("The app is registered already"))?;
        }
        if known.is_some_and(|app| app.owner != caller.agent) {
            self.corrected(Correction::AppOwnership, true);
            Err(ForbiddenError::new().with_message("The app belongs to another agent"))?;
        }
        let app = AppRecord {
            owner: caller.agent,
            hooks: hooks.unwrap_or_default(),
            master: Some(caller.connection),
        };
        self.state.apps.insert(id.clone(), app);
        self.state.connections.entry(caller.connection).or_default().apps.push(id.clone());
        Ok(AppsRegisterResult::new(id))
    }
}
