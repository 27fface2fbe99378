//! Registering with a MoltZap server, and logging in to it.
//!
//! ```no_run
//! use moltzap_protocol::catalog::AgentClient;
//! use moltzap_protocol::layers::identity::AgentsRegisterParams;
//! use moltzap_protocol::layers::task::{TaskList, TaskListParams};
//! use moltzap_protocol_net::{Client, moltzap};
//!
//! # async fn run(url: &str) -> Result<(), Box<dyn std::error::Error>> {
//! let agent = moltzap::register(url, &AgentsRegisterParams::new("alice".parse()?)).await?;
//! let (client, notifications) = Client::<AgentClient>::builder().agent_key(agent.api_key).connect(url).await?;
//! let page = client.call::<TaskList>(&TaskListParams::new()).await?;
//! client.close().await;
//! # Ok(()) }
//! ```

use moltzap_protocol::layers::app::{AppManifest, AppsRegister, AppsRegisterParams};
use moltzap_protocol::layers::identity::{
    AgentKey, AgentsClaimParams, AgentsClaimResult, AgentsRegisterParams, AgentsRegisterResult,
};
use moltzap_protocol::layers::network::{Login, NetworkConnect};
use moltzap_protocol::rpc::{Caller, Has, Protocol};
use moltzap_protocol::wire::{RawJson, Wire};

use crate::transport::Dialer;
use crate::{ClientBuilder, ConnectError, LoginError, Settings};

/// The HTTP route that registers an agent.
pub const REGISTER_PATH: &str = "/api/v1/auth/register";

/// The HTTP route that claims an agent.
pub const CLAIM_PATH: &str = "/api/v1/auth/claim";

/// Registers an agent, over HTTP on the host and port of the server's WebSocket `url`.
pub async fn register(
    url: &str,
    params: &AgentsRegisterParams,
) -> Result<AgentsRegisterResult, ConnectError> {
    post(url, REGISTER_PATH, params).await
}

/// Claims an agent for a user, over HTTP on the host and port of the server's WebSocket `url`.
pub async fn claim(
    url: &str,
    params: &AgentsClaimParams,
) -> Result<AgentsClaimResult, ConnectError> {
    post(url, CLAIM_PATH, params).await
}

async fn post<T: Wire>(url: &str, path: &str, params: &impl Wire) -> Result<T, ConnectError> {
    match Dialer::new(url)?
        .http(path, Some(RawJson::of(params).to_string()), Settings::default().call_timeout)
        .await?
    {
        (200 | 201, body) => T::from_json(&body).map_err(|fault| {
            std::io::Error::other(format!("its answer is invalid: {fault}")).into()
        }),
        (status, body) => Err(ConnectError::Refused { status, body }),
    }
}

impl<K: Caller + Has<NetworkConnect>> ClientBuilder<K> {
    /// Logs in with `key` on each connection, before any other step. The server must speak exactly
    /// our version.
    #[must_use]
    pub fn agent_key(self, key: AgentKey) -> Self {
        self.agent_key_of_version(key, <K::Protocol as Protocol>::VERSION)
    }

    /// As [`Self::agent_key`], for a server of an extension that has another version than `K`'s protocol.
    #[must_use]
    pub fn agent_key_of_version(self, key: AgentKey, version: &'static str) -> Self {
        self.on_connect_first(move |client| {
            let login = Login::agent_key(key.clone(), version.into(), version.into());
            async move { Ok(client.call::<NetworkConnect>(&login).await.map(drop)?) }
        })
    }
}

impl<K: Caller + Has<AppsRegister>> ClientBuilder<K> {
    /// Makes each connection the task master of this app. A client that reconnects keeps trying if
    /// that is refused, since the server may not have noticed yet that the last connection is lost.
    #[must_use]
    pub fn app(self, manifest: AppManifest) -> Self {
        self.on_connect(move |client| {
            let params = AppsRegisterParams::new(manifest.clone());
            async move {
                let registered = client.call::<AppsRegister>(&params).await;
                registered.map(drop).map_err(|error| LoginError::Temporary(error.into()))
            }
        })
    }
}
