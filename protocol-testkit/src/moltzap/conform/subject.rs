//! The server under test, as a user's own check reaches it.

use std::time::Duration;

use moltzap_protocol::layers::identity::{AgentId, AgentsRegisterParams, InviteCode};
use moltzap_protocol::layers::network::NetworkConnect;
use moltzap_protocol::rpc::{Caller, Has};
use moltzap_protocol_net::{Client, Notifications, Settings, moltzap};

/// The server under test.
#[derive(Debug, Clone)]
pub struct Subject {
    pub(super) url: String,
    pub(super) registration_secret: Option<InviteCode>,
    pub(super) version: &'static str,
    pub(super) timeout: Duration,
}

/// A new agent that has logged in with a client of the catalog `K`.
#[derive(Debug)]
#[non_exhaustive]
pub struct Agent<K: Caller> {
    /// Its id.
    pub id: AgentId,
    /// Its connection.
    pub client: Client<K>,
    /// What the server tells it.
    pub notifications: Notifications<K::Protocol>,
}

impl Subject {
    /// The URL of its WebSocket.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// Registers an agent of a name that no other has, and logs it in.
    pub async fn agent<K: Caller + Has<NetworkConnect>>(
        &self,
    ) -> Result<Agent<K>, Box<dyn std::error::Error + Send + Sync>> {
        let mut params = AgentsRegisterParams::new(fresh_name().parse()?);
        params.invite_code.clone_from(&self.registration_secret);
        let registered = moltzap::register(&self.url, &params).await?;
        let mut settings = Settings::default();
        (settings.login_timeout, settings.call_timeout) = (self.timeout, self.timeout);
        let builder = Client::<K>::builder()
            .settings(settings)
            .agent_key_of_version(registered.api_key, self.version);
        let (client, notifications) = builder.connect(&self.url).await?;
        Ok(Agent { id: registered.agent_id, client, notifications })
    }
}

pub(super) fn fresh_name() -> String {
    format!("t{:x}", fastrand::u64(1 << 60..))
}
