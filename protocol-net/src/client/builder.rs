//! How a client connects.

use std::sync::Arc;

use futures_util::FutureExt;
use moltzap_protocol::rpc::{
    CallContext, Caller, ClientKind, Contract, Listen, Listening, NotificationMethod, Notifies,
    RequestId, RpcError, Running, Serve,
};
use moltzap_protocol::schema::{Bundle, DynamicCall};
use moltzap_protocol::wire::RawJson;

use super::backoff::Backoff;
use super::end::{Answers, CallbackOf, Listens, NotificationOf, RulesOf};
use super::handle::Client;
use super::session::{self, Connected, Options, Step};
use crate::cancel::{Cancel, regret};
use crate::error::{ConnectError, LoginError};
use crate::server::{Host, Server};
use crate::settings::Settings;
use crate::transport::{Dialer, Dialing, Framing, InMemory, Transport};

/// The options of a [`Client`].
pub struct ClientBuilder<K: ClientKind> {
    options: Options<K>,
    dialing: Dialing,
}

impl<K: Caller> Client<K> {
    /// A client with settings, a login, handlers for callbacks, or reconnection.
    pub fn builder() -> ClientBuilder<K> {
        ClientBuilder::default()
    }

    /// Connects with the defaults.
    pub async fn connect(url: &str) -> Result<Connected<K>, ConnectError> {
        Self::builder().connect(url).await
    }
}

impl Client<Bundle> {
    /// A client of a protocol that is loaded at run time. Make its calls with [`Bundle::call`] and
    /// [`Client::call_any`].
    pub fn for_bundle(bundle: Bundle) -> ClientBuilder<Bundle> {
        ClientBuilder::new(bundle)
    }
}

impl<K: Caller> Default for ClientBuilder<K> {
    fn default() -> Self {
        Self::new(())
    }
}

impl ClientBuilder<Bundle> {
    /// Answers the server's calls with `answer`. Without this they get "method not found".
    #[must_use]
    pub fn answer_with<F>(
        mut self,
        answer: impl Fn(DynamicCall) -> F + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = Result<RawJson, RpcError>> + Send + 'static,
    {
        struct Function<A>(A);

        impl<A, F> Answers<Bundle> for Function<A>
        where
            A: Fn(DynamicCall) -> F + Send + Sync,
            F: Future<Output = Result<RawJson, RpcError>> + Send + 'static,
        {
            fn answer<'a>(
                &'a self,
                call: DynamicCall,
                _: &'a Client<Bundle>,
                _: &'a CallContext,
            ) -> Running<'a> {
                (self.0)(call).boxed()
            }
        }

        self.options.handler = Some(Arc::new(Function(answer)));
        self
    }
}

struct Handlers<H>(H);

impl<K: ClientKind, H: Send + Sync> Answers<K> for Handlers<H>
where
    CallbackOf<K>: Serve<H, Client<K>>,
{
    fn answer<'a>(
        &'a self,
        call: CallbackOf<K>,
        client: &'a Client<K>,
        context: &'a CallContext,
    ) -> Running<'a> {
        call.serve(&self.0, client, context)
    }
}

impl<K: ClientKind, H: Send + Sync> Listens<K> for Handlers<H>
where
    NotificationOf<K>: Listen<H, Client<K>>,
{
    fn listen<'a>(
        &'a self,
        notification: NotificationOf<K>,
        client: &'a Client<K>,
        context: &'a CallContext,
    ) -> Result<Listening<'a>, NotificationOf<K>> {
        notification.listen(&self.0, client, context)
    }
}

impl<K: ClientKind> ClientBuilder<K> {
    fn new(rules: RulesOf<K>) -> Self {
        Self {
            options: Options {
                rules,
                settings: Settings::default(),
                handler: None,
                listener: None,
                steps: Vec::new(),
                cancellation: None,
                regret: None,
                backoff: None,
                first_backoff: None,
            },
            dialing: Dialing::default(),
        }
    }

    /// Sets the limits.
    #[must_use]
    pub fn settings(mut self, settings: Settings) -> Self {
        self.options.settings = settings;
        self
    }

    /// Answers the server's calls with the handler traits that `handler` implements. Without one
    /// they get "method not found".
    #[must_use]
    pub fn handler<H: Send + Sync + 'static>(mut self, handler: H) -> Self
    where
        CallbackOf<K>: Serve<H, Client<K>>,
    {
        self.options.handler = Some(Arc::new(Handlers(handler)));
        self
    }

    /// Gives the server's notifications to the handler traits that `listener` implements, and not to
    /// the stream. The stream still tells of interruptions.
    #[must_use]
    pub fn listener<H: Send + Sync + 'static>(mut self, listener: H) -> Self
    where
        NotificationOf<K>: Listen<H, Client<K>>,
    {
        self.options.listener = Some(Arc::new(Handlers(listener)));
        self
    }

    /// Adds a step that runs on each new connection before any other call, such as a login or a
    /// subscription. The steps run in the order in which they were added. One that panics,
    /// or takes longer than [`Settings::login_timeout`], fails the attempt.
    ///
    /// ```
    /// # #[cfg(feature = "moltzap")] {
    /// use moltzap_protocol::catalog::AgentClient;
    /// use moltzap_protocol::layers::network::{Login, NetworkConnect};
    ///
    /// moltzap_protocol_net::Client::<AgentClient>::builder().on_connect(|client| async move {
    ///     let token = std::fs::read_to_string("token")?.parse()?;
    ///     client.call::<NetworkConnect>(&Login::session_token(token, "2026".into(), "2027".into())).await?;
    ///     Ok(())
    /// });
    /// # }
    /// ```
    #[must_use]
    pub fn on_connect<F>(mut self, step: impl Fn(Client<K>) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Result<(), LoginError>> + Send + 'static,
    {
        self.options.steps.push(boxed(step));
        self
    }

    /// As [`Self::on_connect`], for a step that runs before those that have been added so far.
    #[must_use]
    pub fn on_connect_first<F>(
        mut self,
        step: impl Fn(Client<K>) -> F + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = Result<(), LoginError>> + Send + 'static,
    {
        self.options.steps.insert(0, boxed(step));
        self
    }

    /// Connects again whenever the connection is lost, until the server refuses the client for good.
    /// The first connection is not retried.
    #[must_use]
    pub fn reconnect(mut self, backoff: Backoff) -> Self {
        self.options.backoff = Some(backoff);
        self
    }

    /// Tries the first connection again while the server cannot be reached, as when it is still starting.
    #[must_use]
    pub fn retry_first_connection(mut self, backoff: Backoff) -> Self {
        self.options.first_backoff = Some(backoff);
        self
    }

    /// Sends the notification `M` whenever a call that has been sent is dropped or times out. `params`
    /// is given the id of that call.
    #[must_use]
    pub fn on_give_up<M: NotificationMethod>(
        mut self,
        params: impl Fn(&RequestId) -> Option<M::Params> + Send + Sync + 'static,
    ) -> Self
    where
        K: Notifies<M>,
    {
        self.options.regret = Some(regret::<M>(params));
        self
    }

    /// Lets the server stop our handlers. `read` says which call one of its notifications is about.
    #[must_use]
    pub fn cancellation(
        mut self,
        read: impl Fn(&NotificationOf<K>) -> Option<Cancel> + Send + Sync + 'static,
    ) -> Self {
        self.options.cancellation = Some(Arc::new(read));
        self
    }

    /// Adds a header to each HTTP request and each WebSocket handshake. Its value stays out of errors and logs.
    #[must_use]
    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.dialing.add_header(name, value);
        self
    }

    /// Sets how a child process or a plain socket tells frames apart. By default that is by lines.
    #[must_use]
    pub fn framing(mut self, framing: Framing) -> Self {
        self.dialing.framing = framing;
        self
    }

    /// Trusts what `config` says, in place of the system's root certificates.
    #[cfg(feature = "rustls")]
    #[must_use]
    pub fn tls(mut self, config: Arc<tokio_rustls::rustls::ClientConfig>) -> Self {
        self.dialing.tls = Some(config);
        self
    }

    /// Connects to `http://`, `https://`, `ws://`, `wss://`, `tcp://HOST:PORT` or `unix:PATH`.
    pub async fn connect(self, url: &str) -> Result<Connected<K>, ConnectError> {
        let dialer = Dialer::new(url)?.with_options(self.dialing.clone());
        self.connect_with(dialer).await
    }

    /// Starts `command`, and connects to its standard input and output. Closing the client ends that
    /// input, and kills the process if it has not exited within [`Settings::grace`].
    pub async fn connect_to_child(
        self,
        command: impl Into<tokio::process::Command>,
    ) -> Result<Connected<K>, ConnectError> {
        let dialer = Dialer::child(command).with_options(self.dialing.clone());
        self.connect_with(dialer).await
    }

    /// Connects through `dialer`, which has headers and a framing of its own.
    pub async fn connect_with(self, dialer: Dialer) -> Result<Connected<K>, ConnectError> {
        let settings = self.options.settings;
        let dial = move || {
            let dialer = dialer.clone();
            async move { dialer.open(&settings).await }.boxed()
        };
        session::start(self.options, Box::new(dial)).await
    }

    /// Connects to a server in this process, with no socket. All else is as over a network.
    pub async fn connect_in_memory<P: Contract, H: Host<P>>(
        self,
        server: &Server<P, H>,
    ) -> Result<Connected<K>, ConnectError> {
        let (server, limits) = (server.clone(), self.options.settings.incoming);
        self.connect_over(move || {
            let [near, far] = InMemory::pair([limits, server.settings.incoming]);
            server.serve(far);
            std::future::ready(Ok(near))
        })
        .await
    }

    /// Connects over the transport that `dial` opens. A client that reconnects calls it each time.
    pub async fn connect_over<T: Transport, F>(
        self,
        mut dial: impl FnMut() -> F + Send + 'static,
    ) -> Result<Connected<K>, ConnectError>
    where
        F: Future<Output = Result<T, ConnectError>> + Send + 'static,
    {
        let erase =
            |transport: Result<T, _>| transport.map(|it| Box::new(it) as Box<dyn Transport>);
        session::start(self.options, Box::new(move || dial().map(erase).boxed())).await
    }
}

fn boxed<K: ClientKind, F>(step: impl Fn(Client<K>) -> F + Send + Sync + 'static) -> Step<K>
where
    F: Future<Output = Result<(), LoginError>> + Send + 'static,
{
    Box::new(move |client| step(client).boxed())
}

impl<K: ClientKind> std::fmt::Debug for ClientBuilder<K> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("ClientBuilder")
            .field("settings", &self.options.settings)
            .field("backoff", &self.options.backoff)
            .finish_non_exhaustive()
    }
}
