//! The one check that needs real time to pass.

use moltzap_protocol::model::ConnectionId;
use serde_json::{Value, json};

use super::Departure;
use super::session::Session;

/// A second grant with the same timeout is the barrier: once it has expired, so would the first.
/// On a machine too busy to spend the first in time, it tries again with a longer one.
pub(super) async fn spent(
    session: &mut Session<'_>,
    from: ConnectionId,
    master: ConnectionId,
) -> Result<(), Departure> {
    let Some((task, conversation)) =
        session.world.state().conversations().next().map(|(task, it)| (task, it.id))
    else {
        return Ok(());
    };
    for timeout in [150, 1000, 3000] {
        session.story.push(format!(
            "{} is granted two leases of {timeout} ms, and spends the first",
            session.name(from)
        ));
        let ask =
            json!({ "conversationId": conversation, "messageId": task, "senderAgentId": task });
        let mut leases = Vec::new();
        for _ in 0..2 {
            session.line(from).await?.request("ask", "dispatch/request", &ask).await?;
            let callback =
                until(session, master, |it| it["method"] == "dispatch/authorize").await?;
            let grant = json!({ "jsonrpc": "2.0", "id": callback["id"], "result": { "admission": { "decision": "grant", "leaseTimeoutMs": timeout } } });
            session.line(master).await?.send(grant.to_string()).await?;
            leases.push(until(session, from, |it| it["method"] == "dispatch/release").await?["params"]["leaseId"].clone());
        }
        let send = json!({ "taskId": task, "conversationId": conversation, "dispatchLeaseId": leases[0], "parts": [{ "type": "text", "text": "Hi" }] });
        session.line(from).await?.request("send", "messages/send", &send).await?;

        let (mut first, mut has_second_expired) = (Vec::new(), false);
        while first.is_empty() || !has_second_expired {
            let frame =
                until(session, master, |it| leases.contains(&it["params"]["leaseId"])).await?;
            has_second_expired |= frame["params"]["leaseId"] == leases[1];
            first
                .extend((frame["params"]["leaseId"] == leases[0]).then(|| frame["method"].clone()));
            if first.len() > 1 {
                break;
            }
        }
        match &first[..] {
            [only] if only == "dispatches/consumed" => return Ok(()),
            [_] => {}
            _ => return Err(Departure::new("the first lease to end once", Value::from(first))),
        }
    }
    Err(Departure::new("dispatches/consumed", "dispatches/expired, however long the timeout"))
}

async fn until(
    session: &mut Session<'_>,
    id: ConnectionId,
    is_wanted: impl Fn(&Value) -> bool,
) -> Result<Value, Departure> {
    for _ in 0..100 {
        match session.line(id).await?.next().await? {
            Some(frame) if is_wanted(&frame) => return Ok(frame),
            Some(_) => {}
            None => break,
        }
    }
    Err(Departure::new("the next frame about a lease", "none"))
}
