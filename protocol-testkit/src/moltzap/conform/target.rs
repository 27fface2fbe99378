//! The server under test, as far as it is reached without the model.

use moltzap_protocol::layers::identity::AgentsRegisterResult;
use moltzap_protocol::rpc::Catalog;
use moltzap_protocol::wire::Wire;
use moltzap_protocol_net::moltzap::REGISTER_PATH;
use moltzap_protocol_net::transport::Dialer;
use serde_json::{Value, json};

use super::line::Line;
use super::subject::fresh_name;
use super::{CannotRun, Departure, Options};
use crate::moltzap::tree::json;
use crate::world::World;

pub(super) struct Target<'o> {
    pub(super) dialer: Dialer,
    pub(super) options: &'o Options,
}

impl Target<'_> {
    pub(super) async fn post(
        &self,
        path: &str,
        mut body: Value,
    ) -> Result<(u16, Value), Departure> {
        if let (Some(secret), true) = (&self.options.registration_secret, body.is_object()) {
            body["inviteCode"] = secret.expose().as_str().into();
        }
        self.http(path, Some(body.to_string())).await
    }

    pub(super) async fn http(
        &self,
        path: &str,
        body: Option<String>,
    ) -> Result<(u16, Value), Departure> {
        let answer = self.dialer.http(path, body, self.options.timeout).await;
        let (status, text) =
            answer.map_err(|error| Departure::new(format!("an answer from {path}"), error))?;
        Ok((status, text.parse().unwrap_or_else(|_| text.into())))
    }

    async fn register(&self) -> Result<(u16, Value), Departure> {
        self.post(REGISTER_PATH, json!({ "name": fresh_name() })).await
    }

    /// An agent that the model does not know of.
    pub(super) async fn outsider(&self) -> Result<AgentsRegisterResult, Departure> {
        let (status, body) = self.register().await?;
        AgentsRegisterResult::from_json(&body.to_string())
            .map_err(|_| Departure::new("201 and a new agent", format!("{status} {body}")))
    }

    pub(super) async fn log_in(&self, agent: &AgentsRegisterResult) -> Result<Line, Departure> {
        let mut line =
            Line::open(&self.dialer, self.options.protocol, self.options.timeout).await?;
        line.request(
            "login",
            "network/connect",
            &json(&World::login(agent, self.options.protocol.version).params()),
        )
        .await?;
        line.until_reply("login").await.map(|_| line)
    }

    /// Whether there is a server that can be tested. What it does wrong is left to the checks.
    pub(super) async fn probe(&self) -> Result<(), CannotRun> {
        let cannot = |what: &str, why: Departure| {
            CannotRun(format!("cannot {what}: {}", why.with_short_names(&[]).got))
        };
        let body = match self.register().await.map_err(|it| cannot("register an agent", it))? {
            (200..300, body) => body,
            (status, body) => {
                let hint = if status == 403 { " (does the server need a secret?)" } else { "" };
                let refusal = Departure::new("", format!("{status} {body}"));
                return Err(cannot(&format!("register an agent{hint}"), refusal));
            }
        };
        let opened = Line::open(&self.dialer, self.options.protocol, self.options.timeout).await;
        opened.map_err(|it| cannot("open a WebSocket at that path", it))?.close().await;

        let Ok(agent) = AgentsRegisterResult::from_json(&body.to_string()) else { return Ok(()) };
        let card = async {
            let mut line = self.log_in(&agent).await?;
            line.request("card", "agents/lookup", &json!({ "agentIds": [agent.agent_id] })).await?;
            line.until_reply("card").await
        };
        match card.await {
            Ok((_, reply)) if reply["result"]["agents"][0]["ownerUserId"].is_string() => {
                Err(CannotRun(
                    "a new agent already has an owner; run the server without a development user"
                        .into(),
                ))
            }
            _ => Ok(()),
        }
    }
}
