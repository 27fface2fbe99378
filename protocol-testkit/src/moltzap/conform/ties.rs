//! Paging through rows that were made in the same millisecond.
//!
//! The other checks let the clock move between steps, so that the model can predict each order. Here
//! the rows are made in one burst, and the pages are held against the whole list.

use futures_util::future::try_join_all;
use moltzap_protocol::layers::task::DEFAULT_APP_ID;
use moltzap_protocol::wire::Uuid;
use moltzap_protocol_net::moltzap::CLAIM_PATH;
use serde_json::{Value, json};

use super::Departure;
use super::line::Line;
use super::session::Session;

/// How many rows one burst makes. All of them fit one page of the largest size.
const BURST: usize = 48;

/// A list: its method, the member that has its rows, and the JSON Pointer of a row's id.
struct List(&'static str, &'static str, &'static str);

pub(super) async fn rows(session: &mut Session<'_>) -> Result<(), Departure> {
    session.story.push(format!("One user claims {BURST} agents that have registered all at once"));
    let (target, owner) = (session.target, Uuid::new_v4());
    let agents = try_join_all((0..BURST).map(|_| target.outsider())).await?;
    for agent in &agents {
        target
            .post(
                CLAIM_PATH,
                json!({ "claimToken": agent.claim_token.expose(), "ownerUserId": owner }),
            )
            .await?;
    }
    let line = &mut target.log_in(&agents[0]).await?;
    page(session, line, List("agents/list", "agents", "/id")).await?;

    burst(session, line, "contacts/add", || json!({ "contactUserId": Uuid::new_v4() })).await?;
    page(session, line, List("contacts/list", "contacts", "/id")).await?;

    burst(
        session,
        line,
        "task/request",
        || json!({ "appId": DEFAULT_APP_ID, "invitedAgentIds": [] }),
    )
    .await?;
    page(session, line, List("task/list", "tasks", "/id")).await
}

pub(super) async fn conversations(session: &mut Session<'_>) -> Result<(), Departure> {
    let line = &mut session.target.log_in(&session.target.outsider().await?).await?;
    let request =
        || json!({ "appId": DEFAULT_APP_ID, "invitedAgentIds": [], "initialConversation": {} });
    burst(session, line, "task/request", request).await?;
    page(session, line, List("task/conversation/list", "items", "/conversation/id")).await
}

async fn burst(
    session: &mut Session<'_>,
    line: &mut Line,
    method: &str,
    params: impl Fn() -> Value,
) -> Result<(), Departure> {
    session.story.push(format!("An agent calls {method} {BURST} times, without waiting"));
    for index in 0..BURST {
        line.request(&format!("burst-{index}"), method, &params()).await?;
    }
    let mut replies = 0;
    while replies < BURST {
        match line.next().await? {
            Some(frame) if frame.get("result").is_some() => replies += 1,
            Some(frame) if frame.get("method").is_some() => {}
            other => {
                return Err(Departure::new(
                    "a result for each",
                    other.map_or("nothing".into(), |it| it.to_string()),
                ));
            }
        }
    }
    Ok(())
}

/// With one row to a page, every tie lies across a page's end.
async fn page(
    session: &mut Session<'_>,
    line: &mut Line,
    List(method, rows, id): List,
) -> Result<(), Departure> {
    session.story.push(format!("It reads {method} whole, and then a row at a time"));
    let mut read = async |params: Value| {
        line.request("page", method, &params).await?;
        let result = line.until_reply("page").await?.1["result"].take();
        let ids = result[rows]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(|row| row.pointer(id).cloned());
        Ok::<_, Departure>((Vec::from_iter(ids), result.get("nextCursor").cloned()))
    };
    let (whole, _) = read(json!({ "limit": 2 * BURST })).await?;
    if whole.len() != BURST {
        return Err(Departure::new(format!("{BURST} rows"), format!("{} rows", whole.len())));
    }
    let (mut paged, mut cursor) = read(json!({ "limit": 1 })).await?;
    for _ in 0..2 * BURST {
        let Some(after) = cursor.take() else { break };
        let more;
        (more, cursor) = read(json!({ "limit": 1, "cursor": after })).await?;
        paged.extend(more);
    }
    if paged == whole {
        Ok(())
    } else {
        Err(Departure::new(Value::from(whole), Value::from(paged)))
    }
}
