//! The server under test, as a user's own check reaches it.

use std::time::Duration;

use moltzap_protocol::layers::identity::{AgentId, AgentsRegisterParams, InviteCode};
use moltzap_protocol::layers::network::NetworkConnect;
use moltzap_protocol::rpc::{Caller, Catalog, Has, NotificationMethod};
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
    timeout: Duration,
}

impl<K: Caller> Agent<K> {
    /// Waits for the notification `M`, as long as for any frame that is due. Others are passed over.
    pub async fn expect<M: NotificationMethod>(
        &mut self,
    ) -> Result<M::Params, Box<dyn std::error::Error + Send + Sync>> {
        let wait = async {
            while let Some(notification) = self.notifications.recv().await {
                let notification = notification?;
                if notification.method() == M::NAME {
                    return Ok(notification.params().parse()?);
                }
            }
            Err(format!("the connection closed before {} came", M::NAME).into())
        };
        let late = |_| format!("no {} came within {:?}", M::NAME, self.timeout);
        tokio::time::timeout(self.timeout, wait).await.map_err(late)?
    }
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
        Ok(Agent { id: registered.agent_id, client, notifications, timeout: self.timeout })
    }
}

pub(super) fn fresh_name() -> String {
    format!("t{:x}", fastrand::u64(1 << 60..))
}
