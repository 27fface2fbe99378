//! Apps. The connection that registers one is the task master of all its tasks.

use crate::layers::transport::{ForbiddenError, UnauthorizedError};
use crate::prelude::*;

declare! {
    /// The settings of one callback.
    entity! { layer = app, name = HookEntry, fields = {
        /// How long the server waits for the answer.
        #[wire(rename = "timeout_ms", default = 5000)]
        timeout_ms: Option<Int<1>>,
    } }

    /// The settings of the callbacks. The server makes all three, whether they are named here or not.
    entity! { layer = app, name = AppHooks, fields = {
        #[wire(rename = "dispatch_authorize")]
        dispatch_authorize: Option<HookEntry>,
        #[wire(rename = "message_authorize")]
        message_authorize: Option<HookEntry>,
        #[wire(rename = "task_create")]
        task_create: Option<HookEntry>,
    } }

    /// The limits that an app advertises.
    entity! { layer = app, name = AppLimits, fields = { #[wire(default = 50)] max_participants: Option<Int> } }

    /// Which of a task's participants a conversation is meant for.
    string_enum! { layer = app, name = ParticipantFilter, values = ["all", "initiator", "none"] }

    /// A conversation that an app means its tasks to have.
    entity! { layer = app, name = AppConversation, fields = { key: String, name: String, participant_filter: Option<ParticipantFilter> } }

    /// What an app says about itself.
    entity! { layer = app, name = AppManifest, fields = {
        /// Any string, though a task can only be requested of an app whose id is a uuid.
        app_id: String,
        name: String,
        description: Option<String>,
        limits: Option<AppLimits>,
        conversations: Option<Vec<AppConversation>>,
        hooks: Option<AppHooks>,
    } }

    /// Makes this connection the app's task master until it disconnects. An app id belongs to the
    /// agent that first registered it, and has one task master at a time.
    rpc! { layer = app, method = "apps/register",
        params = { manifest: AppManifest },
        result = { app_id: String },
        errors = [UnauthorizedError, ForbiddenError] }
}
