//! What `conform` checks of the extension, beside all that it checks of MoltZap.

use moltzap_protocol::layers::task::{DEFAULT_APP_ID, TaskRequest, TaskRequestParams};
use moltzap_protocol_testkit::conform::{Check, Subject, Verdict};

use crate::AgentClient;
use crate::lines::{TaskPin, TaskPinParams, TaskPinned};

/// The extension's checks.
pub fn all() -> [Check; 1] {
    [Check::new("pin-is-announced", "A pin reaches the task's other participant", pin_is_announced)]
}

async fn pin_is_announced(server: Subject) -> Verdict {
    let (alice, mut bob) =
        (server.agent::<AgentClient>().await?, server.agent::<AgentClient>().await?);
    let made = alice
        .client
        .call::<TaskRequest>(&TaskRequestParams::new(DEFAULT_APP_ID, vec![bob.id]))
        .await?;
    alice.client.call::<TaskPin>(&TaskPinParams::new(made.task.id)).await?;
    let pinned = bob.expect::<TaskPinned>().await?;
    assert_eq!((pinned.task_id, pinned.by), (made.task.id, alice.id));
    Ok(())
}
