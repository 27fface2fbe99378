//! A protocol whose methods misbehave on request, and its server.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use moltzap_protocol::rpc::{Catalog, Cx, InternalError, OrInternal, Reply, RpcError};
use moltzap_protocol_net::{
    Client, ClientBuilder, Closed, Connection, Host, Incoming, Notifications,
};
use moltzap_protocol_net::{Peer, Server, Settings};
use tokio::net::TcpListener;
use tokio::sync::{Semaphore, watch};

pub use self::api::*;

mod api {
    use {layer::*, moltzap_protocol::dsl::*};

    layers! { lab }
    declare! {
        error! { layer = lab, name = DeniedError, code = 1, message = "Denied" }
        rpc! { layer = lab, method = "login", params = {}, result = {}, errors = [DeniedError] }
        rpc! { layer = lab, method = "echo", params = { text: String, any: Option<JsonValue> }, result = String }
        rpc! { layer = lab, method = "grow", params = { bytes: u32 }, result = String }
        rpc! { layer = lab, method = "count", params = { to: Int<1, 1000> }, result = {} }
        rpc! { layer = lab, method = "ask", params = { n: u8 }, result = u16 }
        rpc! { layer = lab, method = "double", caller = server, params = { n: u8 }, result = u16 }
        rpc! { layer = lab, method = "write", params = {}, result = {} }
        rpc! { layer = lab, method = "read", idempotent, params = {}, result = {} }
        rpc! { layer = lab, method = "crash", params = { late: bool }, result = {} }
        rpc! { layer = lab, method = "nap", params = { seconds: u16, lifts: bool }, result = {} }
        rpc! { layer = lab, method = "hibernate", long_running, params = { seconds: u16 }, result = {} }
        notification! { layer = lab, method = "bag", params = { any: JsonValue } }
        notification! { layer = lab, method = "tick", params = { n: u32, text: String } }
        notification! { layer = lab, method = "hint", caller = user, params = { text: String } }
    }
    protocol! { modules = [self], default_caller = user,
    catalogs = { User = [user], Callback = [server], Notification = notifications } }
}

pub struct Lab {
    /// `read` and `write` each wait for a permit, or for their connection to close.
    pub gate: Semaphore,
    pub needs_login: AtomicBool,
    pub refuses_login: AtomicBool,
    pub fails_to_open: AtomicBool,
    /// The start of each text that `echo` was given.
    pub echoed: Mutex<Vec<String>>,
    pub peers: Mutex<Vec<Peer<Protocol>>>,
    log: watch::Sender<Vec<String>>,
}

impl Lab {
    fn note(&self, event: impl Into<String>) {
        self.log.send_modify(|log| log.push(event.into()));
    }

    pub fn times(&self, event: &str) -> usize {
        self.log.borrow().iter().filter(|it| *it == event).count()
    }

    /// Waits until `event` has happened so many times.
    pub async fn sees(&self, times: usize, event: &str) {
        let has = |log: &Vec<String>| log.iter().filter(|it| *it == event).count() >= times;
        soon(self.log.subscribe().wait_for(has)).await.unwrap();
    }

    pub fn peer(&self, index: usize) -> Peer<Protocol> {
        self.peers.lock().unwrap()[index].clone()
    }

    async fn wait(&self, name: &str, peer: &Peer<Protocol>) {
        self.note(name);
        tokio::select! {
            permit = self.gate.acquire() => permit.unwrap().forget(),
            _ = peer.closed() => self.note("told of the close"),
        }
    }
}

/// The state says whether the connection has logged in.
type Conn = Connection<Protocol, AtomicBool>;
type Context<'a> = Cx<'a, layer::lab, Conn>;

impl Host<Protocol> for Lab {
    type State = AtomicBool;

    fn open(&self, peer: &Peer<Protocol>) -> AtomicBool {
        self.peers.lock().unwrap().push(peer.clone());
        self.note("open");
        assert!(!self.fails_to_open.load(Ordering::SeqCst));
        AtomicBool::new(!self.needs_login.load(Ordering::SeqCst))
    }

    async fn authorize(
        &self,
        connection: &Conn,
        call: Incoming<'_, Protocol>,
    ) -> Result<(), RpcError> {
        let is_allowed = match call {
            Incoming::Call(User::Login(_)) => !self.refuses_login.load(Ordering::SeqCst),
            Incoming::Notification(Notification::Hint(hint)) => hint.text != "forbidden",
            _ => self.has_logged_in(connection),
        };
        if is_allowed { Ok(()) } else { Err(DeniedError::new().into()) }
    }

    fn has_logged_in(&self, connection: &Conn) -> bool {
        connection.state().load(Ordering::SeqCst)
    }

    fn notified(&self, _: &Conn, notification: Notification) {
        self.note(notification.params().to_string());
    }

    fn closed(&self, _: &Conn, cause: &Closed) {
        self.note(format!("closed {}", cause.code));
    }
}

impl handlers::lab::UserHandler<Conn> for Lab {
    async fn login(&self, cx: Context<'_>, _: LoginParams) -> Reply<Login> {
        cx.state().store(true, Ordering::SeqCst);
        self.note("login");
        Ok(LoginResult::new())
    }

    async fn echo(&self, _: Context<'_>, params: EchoParams) -> Reply<Echo> {
        self.echoed.lock().unwrap().push(params.text.chars().take(20).collect());
        Ok(params.text)
    }

    async fn grow(&self, _: Context<'_>, params: GrowParams) -> Reply<Grow> {
        if params.bytes == u32::MAX {
            Err(anyhow::anyhow!("the disk sda9 is full").context("cannot grow")).or_internal()?;
        }
        Ok("a".repeat(params.bytes as usize))
    }

    async fn count(&self, cx: Context<'_>, params: CountParams) -> Reply<Count> {
        self.note("count");
        for n in 0..params.to.get() {
            cx.notify::<Tick>(&TickParams::new(n as u32, "".into())).unwrap();
        }
        Ok(CountResult::new())
    }

    async fn ask(&self, cx: Context<'_>, params: AskParams) -> Reply<Ask> {
        let doubled = cx.call::<Double>(&DoubleParams::new(params.n)).await;
        Ok(doubled.map_err(|error| InternalError::new(error.to_string()))?)
    }

    async fn write(&self, cx: Context<'_>, _: WriteParams) -> Reply<Write> {
        self.wait("write", &cx).await;
        Ok(WriteResult::new())
    }

    async fn read(&self, cx: Context<'_>, _: ReadParams) -> Reply<Read> {
        self.wait("read", &cx).await;
        Ok(ReadResult::new())
    }

    async fn nap(&self, cx: Context<'_>, params: NapParams) -> Reply<Nap> {
        if params.lifts {
            cx.lift_deadline();
        }
        tokio::time::sleep(Duration::from_secs(params.seconds.into())).await;
        Ok(NapResult::new())
    }

    async fn hibernate(&self, _: Context<'_>, params: HibernateParams) -> Reply<Hibernate> {
        tokio::time::sleep(Duration::from_secs(params.seconds.into())).await;
        Ok(HibernateResult::new())
    }

    async fn crash(&self, _: Context<'_>, params: CrashParams) -> Reply<Crash> {
        if params.late {
            tokio::task::yield_now().await;
        }
        panic!("a secret of the handler's");
    }
}

/// The client's side. It never answers for zero.
pub struct Doubler;

impl<C: Sync> handlers::lab::CallbackHandler<C> for Doubler {
    async fn double(&self, _: Cx<'_, layer::lab, C>, params: DoubleParams) -> Reply<Double> {
        if params.n == 0 {
            std::future::pending::<()>().await;
        }
        Ok(2 * u16::from(params.n))
    }
}

pub fn settings(set: impl FnOnce(&mut Settings)) -> Settings {
    let mut settings = Settings::default();
    set(&mut settings);
    settings
}

pub fn server() -> Server<Protocol, Lab> {
    Server::new(Lab {
        gate: Semaphore::new(0),
        needs_login: false.into(),
        refuses_login: false.into(),
        fails_to_open: false.into(),
        echoed: Mutex::default(),
        peers: Mutex::default(),
        log: watch::Sender::default(),
    })
}

pub async fn listener() -> (TcpListener, String) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("ws://{}/ws", listener.local_addr().unwrap());
    (listener, url)
}

/// A listening server with these settings, and its URL.
pub async fn serve(set: impl FnOnce(&mut Settings)) -> (Server<Protocol, Lab>, String) {
    let (server, (listener, url)) = (server().with_settings(settings(set)), listener().await);
    tokio::spawn(server.clone().listen(listener));
    (server, url)
}

pub fn client() -> ClientBuilder<User> {
    Client::builder().handler(Doubler)
}

pub async fn connect(url: &str) -> (Client<User>, Notifications<Protocol>) {
    client().connect(url).await.unwrap()
}

pub async fn assert_works(client: &Client<User>) {
    assert_eq!(client.call::<Echo>(&EchoParams::new("hi".into())).await, Ok("hi".into()));
}

/// Fails where a test would hang. It is shorter than the default timeout of a call.
pub async fn soon<T>(work: impl Future<Output = T>) -> T {
    tokio::time::timeout(Duration::from_secs(20), work).await.expect("it never happened")
}
