//! The HTTP routes, where the model does not lead: bad bodies, the secret and the administrator.

use moltzap_protocol_net::moltzap::{CLAIM_PATH, REGISTER_PATH};
use serde_json::{Value, json};

use super::Departure;
use super::session::Session;
use crate::server::routes::ADMIN_PATH;

pub(super) async fn run(session: &mut Session<'_>) -> Result<(), Departure> {
    let [owner, other]: [moltzap_protocol::wire::Uuid; 2] =
        [100, 101].map(|n| session.world.made_up(n));
    let agent = json!({ "name": format!("t{:x}-0", session.world.salt) });
    let claim = json!({ "claimToken": "MZAP-0", "ownerUserId": owner });
    let with = |body: &Value, key: &str, value: Value| {
        let mut body = body.clone();
        body[key] = value;
        body
    };

    let mut due = vec![
        (REGISTER_PATH, "{".to_owned(), 400),
        (REGISTER_PATH, json!({ "name": "A" }).to_string(), 400),
        (CLAIM_PATH, json!({ "claimToken": "MZAP-0" }).to_string(), 400),
    ];
    if let Some(secret) = &session.target.options.registration_secret {
        for (path, body) in [(REGISTER_PATH, &agent), (CLAIM_PATH, &claim), (ADMIN_PATH, &agent)] {
            let uninvited = [body.clone(), with(body, "inviteCode", owner.to_string().into())];
            due.extend(uninvited.map(|body| (path, body.to_string(), 403)));
        }
        let invited = with(&agent, "inviteCode", secret.expose().as_str().into());
        for (owner, status) in [(owner, 201), (owner, 200), (other, 409)] {
            due.push((ADMIN_PATH, with(&invited, "ownerUserId", json!(owner)).to_string(), status));
        }
    } else {
        due.push((ADMIN_PATH, agent.to_string(), 404));
    }
    for (path, body, status) in due {
        session.story.push(format!("POST {path} {body}"));
        let (got, body) = session.target.http(path, Some(body)).await?;
        if got != status || (matches!(status, 400 | 403 | 409) && !body["error"].is_string()) {
            return Err(Departure::new(status, format!("{got} {body}")));
        }
    }

    session.story.push("GET /health".to_owned());
    match session.target.http("/health", None).await? {
        (200, body) if body["status"] == "ok" && body["connections"].is_u64() => Ok(()),
        (status, body) => {
            Err(Departure::new("200 and {status, connections}", format!("{status} {body}")))
        }
    }
}
