//! Cancellation, subscriptions, middleware, order, and handlers that are left out.

use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures_util::{StreamExt, stream};
use moltzap_protocol::rpc::{Cx, OrInternal, Reply, RequestId, RpcError, Running};
use moltzap_protocol::wire::{Main, RawJson};
use moltzap_protocol_net::*;
use serde_json::{Value, json};
use tokio::time::{sleep, timeout};

use self::api::*;
use super::lab::{listener, settings, soon};
use super::raw::Raw;

mod api {
    use moltzap_protocol::dsl::*;

    declare! {
        rpc! { method = "hang", caller = [client, server], params = (), result = () }
        notification! { method = "stop", caller = [client, server], params = { id: JsonValue, loudly: bool } }
        rpc! { method = "bounce", params = (), result = bool }
        rpc! { method = "id", name = Identify, params = (), result = JsonValue }
        rpc! { method = "follow", params = (), result = () }
        rpc! { method = "unfollow", params = (), result = bool }
        notification! { method = "item", params = { n: u32, padding: String } }
        notification! { method = "set", caller = client, params = [to: u32] }
        rpc! { method = "get", params = (), result = u32 }
        rpc! { method = "unwritten", params = (), result = () }
    }
    protocol! { name = "Control", optional_handlers }
}

/// Either side's handlers. What they keep alive holds a clone of `running`.
#[derive(Clone, Default)]
struct Machine {
    running: Arc<()>,
    value: Arc<AtomicU32>,
}

impl Machine {
    async fn hang_for_ever<T>(&self) -> T {
        let _running = self.running.clone();
        std::future::pending().await
    }

    /// Waits until the clones of `running` are so many more than this machine's own.
    async fn runs(&self, count: usize) {
        let count_now = || Arc::strong_count(&self.running) - Arc::strong_count(&self.value);
        soon(async {
            while count_now() != count {
                sleep(Duration::from_millis(1)).await;
            }
        })
        .await;
    }
}

fn stop(id: &RequestId) -> Option<StopParams> {
    Some(StopParams::new(id.parse().ok()?, false))
}

fn cancel(StopParams { id, loudly }: &StopParams) -> Option<Cancel> {
    let id = RequestId::of(id).ok()?;
    Some(if *loudly {
        Cancel::with_error(id, RpcError::new(7, "Stopped"))
    } else {
        Cancel::silently(id)
    })
}

impl Host<Protocol> for Machine {
    type State = ();

    async fn accept(&self, request: &HttpRequest) -> Admission {
        match request.header("x-banned") {
            Some(_) => Admission::answer(http::StatusCode::UNAUTHORIZED, "Banned"),
            None => Admission::Serve,
        }
    }

    fn open(&self, _: &Peer<Protocol>) {}

    fn cancellation(&self, notification: &ClientNotification) -> Option<Cancel> {
        if let ClientNotification::Stop(params) = notification { cancel(params) } else { None }
    }
}

type Context<'a> = Cx<'a, Main, Connection<Protocol, ()>>;

impl handlers::main::ClientCallHandler<Connection<Protocol, ()>> for Machine {
    async fn hang(&self, _: Context<'_>, (): ()) -> Reply<Hang> {
        self.hang_for_ever().await
    }

    async fn bounce(&self, cx: Context<'_>, (): ()) -> Reply<Bounce> {
        Ok(cx.with_timeout(Duration::from_secs(1)).call::<Hang>(&()).await
            == Err(CallError::Timeout))
    }

    async fn identify(&self, cx: Context<'_>, (): ()) -> Reply<Identify> {
        Ok(cx.request_id().unwrap().parse().or_internal()?)
    }

    async fn follow(&self, cx: Context<'_>, (): ()) -> Reply<Follow> {
        let machine = (self.clone(), self.running.clone());
        let items = stream::repeat(()).map(move |()| {
            let (machine, _running) = &machine;
            ServerNotification::Item(ItemParams::new(
                machine.value.fetch_add(1, SeqCst),
                "a".repeat(1000),
            ))
        });
        Ok(cx.subscribe("only", items)?)
    }

    async fn unfollow(&self, cx: Context<'_>, (): ()) -> Reply<Unfollow> {
        Ok(cx.unsubscribe("only"))
    }

    async fn get(&self, _: Context<'_>, (): ()) -> Reply<Get> {
        Ok(self.value.load(SeqCst))
    }
}

impl handlers::main::ClientNotificationHandler<Connection<Protocol, ()>> for Machine {
    async fn set(&self, _: Context<'_>, params: SetParams) {
        sleep(Duration::from_millis(10)).await;
        self.value.store(params.to, SeqCst);
    }
}

impl<C: Sync> handlers::main::ServerCallHandler<C> for Machine {
    async fn hang(&self, _: Cx<'_, Main, C>, (): ()) -> Reply<Hang> {
        self.hang_for_ever().await
    }
}

fn server() -> Server<Protocol, Machine> {
    Server::new(Machine::default())
}

fn request(id: impl Into<Value>, method: &str) -> Value {
    json!({ "jsonrpc": "2.0", "id": id.into(), "method": method })
}

#[tokio::test(start_paused = true)]
async fn a_notification_stops_a_handler_even_if_all_are_busy() {
    let server = server().with_settings(settings(|it| it.max_handlers = 2));
    let mut raw = Raw::in_memory(&server).await;
    for id in [json!(1), json!("1"), json!("waiting")] {
        raw.send(request(id, "hang")).await;
    }
    server.host().runs(2).await;
    let stop = |id, loudly| json!({ "jsonrpc": "2.0", "method": "stop", "params": { "id": id, "loudly": loudly } });
    for id in [json!("waiting"), json!("1")] {
        let reply = raw.ask(stop(id.clone(), true)).await;
        assert_eq!((&reply["id"], &reply["error"]["code"]), (&id, &json!(7)));
    }
    raw.send(stop(json!(1), false)).await;
    raw.send(stop(json!(1), true)).await;
    server.host().runs(0).await;
    assert_eq!(raw.ask(request("mine", "id")).await["result"], "mine");
}

#[tokio::test(start_paused = true)]
async fn either_side_tells_of_a_call_that_it_gives_up() {
    let (server, machine) = (server().on_give_up::<Stop>(stop), Machine::default());
    let builder = Client::<ClientCall>::builder().handler(machine.clone()).on_give_up::<Stop>(stop);
    let builder = builder
        .cancellation(|it| if let ServerNotification::Stop(it) = it { cancel(it) } else { None });
    let (client, _notifications) = builder.connect_in_memory(&server).await.unwrap();

    let (outcome, ()) = tokio::join!(
        timeout(Duration::from_secs(1), client.call::<Hang>(&())),
        server.host().runs(1)
    );
    assert!(outcome.is_err());
    server.host().runs(0).await;

    assert_eq!(tokio::join!(client.call::<Bounce>(&()), machine.runs(1)).0, Ok(true));
    machine.runs(0).await;
}

#[tokio::test]
async fn over_http_a_call_that_is_dropped_stops_its_handler() {
    let (server, (listener, url)) = (server(), listener().await);
    tokio::spawn(server.clone().listen(listener));
    let (client, _) = Client::<ClientCall>::connect(&url.replace("ws:", "http:")).await.unwrap();
    tokio::select! {
        outcome = client.call::<Hang>(&()) => panic!("{outcome:?}"),
        () = server.host().runs(1) => {}
    }
    timeout(Duration::from_secs(4), server.host().runs(0)).await.expect("it has no grace");
    assert!(client.call::<Follow>(&()).await.unwrap_err().to_string().contains("stays open"));

    let banned = Client::<ClientCall>::builder().header("x-banned", "1").connect(&url).await;
    assert!(matches!(banned, Err(ConnectError::Refused { status: 401, .. })));
}

#[tokio::test(start_paused = true)]
async fn a_subscription_follows_its_reply_at_the_readers_pace_until_it_is_ended() {
    let server = server();
    let mut raw = Raw::in_memory(&server).await;
    assert_eq!(raw.ask(request(1, "follow")).await["id"], 1);
    sleep(Duration::from_secs(5)).await;
    assert!(server.host().value.load(SeqCst) < 2000, "the stream has run ahead of its reader");

    raw.send(request(2, "unfollow")).await;
    for n in 0.. {
        let frame = raw.next().await.unwrap();
        if frame["result"] == true {
            break;
        }
        assert_eq!(frame["params"]["n"], n);
    }
    assert_eq!(raw.ask(request(3, "unfollow")).await["result"], false);
    server.host().runs(0).await;

    raw.ask(request(4, "follow")).await;
    server.host().runs(1).await;
    drop(raw);
    server.host().runs(0).await;
}

#[tokio::test(start_paused = true)]
async fn in_order_a_change_is_applied_before_the_next_request() {
    for (order, seen) in
        [(Order::SideBySide, 0), (Order::NotificationsFirst, 5), (Order::OneAtATime, 5)]
    {
        let server = server().with_settings(settings(|it| it.order = order));
        let (client, _) = Client::<ClientCall>::builder().connect_in_memory(&server).await.unwrap();
        client.notify::<Set>(&SetParams::new(5)).unwrap();
        assert_eq!(client.call::<Get>(&()).await, Ok(seen), "{order:?}");

        let client = client.with_timeout(Duration::from_secs(1));
        let behind_a_call = tokio::join!(client.call::<Hang>(&()), client.call::<Get>(&())).1;
        assert_eq!(behind_a_call.is_err(), order == Order::OneAtATime);
    }
}

/// Notes each call under its name, and refuses one method.
struct Watch(&'static str, Arc<Mutex<Vec<String>>>);

impl<P> Middleware<P> for Watch {
    async fn around(&self, call: CallInfo<'_, P>, next: Running<'_>) -> Result<RawJson, RpcError> {
        let outcome =
            if call.method == "hang" { Err(RpcError::new(9, "Slow down")) } else { next.await };
        let code = outcome.as_ref().map_or_else(RpcError::code, |_| 0);
        self.1.lock().unwrap().push(format!("{} {} {} {code}", self.0, call.method, call.id));
        outcome
    }
}

#[tokio::test]
async fn middleware_sees_each_outcome_and_can_refuse() {
    let log = Arc::new(Mutex::new(Vec::new()));
    let server = server()
        .with_middleware(Watch("outer", log.clone()))
        .with_middleware(Watch("inner", log.clone()));
    let mut raw = Raw::in_memory(&server).await;
    assert_eq!(raw.ask(request(1, "get")).await["result"], 0);
    assert_eq!(raw.ask(request(2, "unwritten")).await["error"]["code"], -32601);
    assert_eq!(raw.ask(request(3, "hang")).await["error"]["code"], 9);
    let expected = [
        "inner get 1 0",
        "outer get 1 0",
        "inner unwritten 2 -32601",
        "outer unwritten 2 -32601",
        "outer hang 3 9",
    ];
    assert_eq!(*log.lock().unwrap(), expected);
}

#[tokio::test]
async fn discovery_is_off_until_it_is_asked_for() {
    let closures = Server::<Protocol>::default().on::<Get>(async |_, ()| Ok(3));
    let mut raw = Raw::in_memory(&closures).await;
    assert_eq!(raw.ask(request(1, "get")).await["result"], 3);
    for method in ["hang", "rpc.discover"] {
        assert_eq!(raw.ask(request(1, method)).await["error"]["code"], -32601);
    }
    let mut raw = Raw::in_memory(&closures.with_discovery().unwrap()).await;
    assert_eq!(raw.ask(request(1, "rpc.discover")).await["result"]["info"]["title"], "Control");
}
