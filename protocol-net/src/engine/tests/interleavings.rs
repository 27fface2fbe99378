//! A client and a server with very little room, under random work and random delays.

use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use fastrand::Rng;
use futures_util::FutureExt;
use moltzap_protocol::rpc::{Cx, InternalError, Reply};
use tokio::time::{Instant, sleep};

use self::api::*;
use super::scripted::pair;
use crate::engine::Link;
use crate::lock::lock;
use crate::{Backoff, CallError, Client, Connection, Host, OVERLOADED, Peer, Server, Settings};

mod api {
    use {layer::*, moltzap_protocol::dsl::*};

    layers! { test }
    declare! {
        entity! { layer = test, name = Job, fields = { n: u32, millis: u8, calls_back: bool, padding: String } }
        rpc! { layer = test, method = "work", params = Job, result = Job }
        rpc! { layer = test, method = "repeat", idempotent, params = Job, result = Job }
        rpc! { layer = test, method = "back", caller = server, params = Job, result = Job }
        notification! { layer = test, method = "up", caller = user, params = Job }
        notification! { layer = test, method = "down", params = Job }
    }
    protocol! { modules = [self], default_caller = user,
    catalogs = { User = [user], Callback = [server], Notification = notifications } }
}

const JOBS: u32 = 80;
const LARGEST_PADDING: usize = 600;
const HANDLERS: usize = 3;

/// The numbers of the jobs, in the order in which the server saw or announced them.
#[derive(Default)]
struct Journal {
    worked: Vec<u32>,
    heard: Vec<u32>,
    announced: Vec<u32>,
    links: Vec<Link>,
}

#[derive(Clone, Default)]
struct Worker(Arc<Mutex<Journal>>);

type Conn = Connection<Protocol, ()>;
type Context<'a> = Cx<'a, layer::test, Conn>;

impl Host<Protocol> for Worker {
    type State = ();

    fn open(&self, peer: &Peer<Protocol>) {
        lock(&self.0).links.push(peer.link.clone());
    }

    fn notified(&self, _: &Conn, notification: Notification) {
        let Notification::Up(job) = notification else { panic!("{notification:?}") };
        lock(&self.0).heard.push(job.n);
    }
}

impl Worker {
    async fn run(&self, cx: Context<'_>, job: Job) -> Result<Job, InternalError> {
        if job.millis > 0 {
            sleep(Duration::from_millis(job.millis.into())).await;
        }
        if cx.notify::<Down>(&job).is_ok() {
            lock(&self.0).announced.push(job.n);
        }
        if job.calls_back {
            cx.call::<Back>(&job).await.map_err(|it| InternalError::new(it.to_string()))
        } else {
            Ok(job)
        }
    }
}

impl handlers::test::UserHandler<Conn> for Worker {
    async fn work(&self, cx: Context<'_>, job: Job) -> Reply<Work> {
        lock(&self.0).worked.push(job.n);
        Ok(self.run(cx, job).await?)
    }

    async fn repeat(&self, cx: Context<'_>, job: Job) -> Reply<Repeat> {
        Ok(self.run(cx, job).await?)
    }
}

impl<C: Sync> handlers::test::CallbackHandler<C> for Worker {
    async fn back(&self, _: Cx<'_, layer::test, C>, job: Job) -> Reply<Back> {
        sleep(Duration::from_millis((job.millis / 2).into())).await;
        Ok(job)
    }
}

fn cramped(random: &mut Rng) -> Settings {
    Settings {
        max_handlers: HANDLERS,
        max_calls: random.usize(1..20),
        max_outgoing_bytes: random.usize(..4000),
        max_waiting_bytes: if random.bool() { random.usize(..3000) } else { 1 << 20 },
        ..Settings::default()
    }
}

fn assert_within_bounds(link: &Link) {
    link.inspect(|state| state.assert_within_bounds(LARGEST_PADDING + 400, HANDLERS));
}

fn is_ascending(numbers: &[u32]) -> bool {
    numbers.is_sorted_by(|a, b| a < b)
}

/// Gives how many calls have succeeded.
async fn play(seed: u64) -> usize {
    let random = &mut Rng::with_seed(seed);
    let (worker, is_cut, began) = (Worker::default(), seed.is_multiple_of(3), Instant::now());
    let server = Server::new(worker.clone()).with_settings(cramped(random));
    let client_link = Arc::new(OnceLock::new());
    let (mut script, journal, watched) =
        (random.fork(), Arc::clone(&worker.0), Arc::clone(&client_link));
    let dial = move || {
        let [mut near, mut far] = pair(&mut script);
        let (journal, watched) = (Arc::clone(&journal), Arc::clone(&watched));
        far.probe = Box::new(move || lock(&journal).links.iter().for_each(assert_within_bounds));
        near.probe = Box::new(move || watched.get().into_iter().for_each(assert_within_bounds));
        if is_cut {
            near.lifetime = script.usize(30..100);
        }
        server.serve(far);
        std::future::ready(Ok(near))
    };
    let backoff = Backoff {
        first: Duration::from_millis(50),
        longest: Duration::from_millis(50),
        ..Backoff::default()
    };
    let builder = Client::<User>::builder()
        .settings(cramped(random))
        .handler(worker.clone())
        .reconnect(backoff);
    let (client, mut notifications) = builder.connect_over(dial).await.unwrap();
    client_link.get_or_init(|| client.link.clone());

    let (mut calls, mut told) = (Vec::new(), Vec::new());
    for n in 0..JOBS {
        let job = Job::new(
            n,
            random.u8(..6),
            random.u8(..4) == 0,
            "a".repeat(random.usize(..LARGEST_PADDING)),
        );
        let (kind, client) = (random.u8(..8), client.clone());
        if kind < 2 {
            client.ready().await.unwrap();
            client.notify::<Up>(&job).unwrap();
            told.push(n);
            continue;
        }
        let mut call = async move {
            let outcome = match kind {
                2 | 3 => client.call::<Repeat>(&job).await.map_err(|it| it.map(Into::into)),
                _ => client.call::<Work>(&job).await.map_err(|it| it.map(Into::into)),
            };
            (job, kind < 4, outcome)
        }
        .boxed();
        // The first poll gives the call its place. Some are then given up.
        assert!((&mut call).now_or_never().is_none());
        calls.extend((kind != 7).then(|| tokio::spawn(call)));
        if random.u8(..4) == 0 {
            sleep(Duration::from_millis(random.u64(..4))).await;
        }
    }

    let mut succeeded = 0;
    for call in calls {
        let (job, is_idempotent, outcome): (_, _, Result<Job, CallError>) = call.await.unwrap();
        let times_worked = lock(&worker.0).worked.iter().filter(|n| **n == job.n).count();
        match outcome {
            Ok(result) => {
                assert_eq!((result, times_worked), (job, usize::from(!is_idempotent)));
                succeeded += 1;
            }
            Err(CallError::Failed(error)) if error.is(OVERLOADED) => assert_eq!(times_worked, 0),
            // The client refuses a callback when it has no room and awaits a reply.
            Err(CallError::Failed(error))
                if job.calls_back && error.message().contains("Too many") => {}
            Err(CallError::Closed(_)) if is_cut && !is_idempotent => {}
            Err(error) => panic!("{error}"),
        }
    }
    // Calls that were given up may still be running.
    sleep(Duration::from_millis(500)).await;
    client.close().await;
    let mut announced = Vec::new();
    while let Some(next) = notifications.recv().await {
        announced.extend(
            next.ok().map(|it| if let Notification::Down(job) = it { job.n } else { u32::MAX }),
        );
    }
    sleep(Duration::from_millis(100)).await;

    // A wake-up that was lost would have had to wait for a ping or a timeout.
    assert!(began.elapsed() < Duration::from_secs(10), "{:?}", began.elapsed());
    let journal = lock(&worker.0);
    assert!(is_ascending(&journal.worked) && is_ascending(&journal.heard), "{:?}", journal.worked);
    assert!(is_cut || journal.heard == told && journal.announced == announced);
    assert_eq!(client.calls_in_flight(), 0);
    succeeded
}

#[test]
fn every_call_ends_nothing_is_lost_or_reordered_and_no_queue_passes_its_bound() {
    let rounds = std::env::var("MOLTZAP_ROUNDS").map_or(120, |rounds| rounds.parse().unwrap());
    let mut succeeded = 0;
    for seed in 0..rounds {
        let runtime =
            tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build();
        let played = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
            runtime.unwrap().block_on(play(seed))
        }));
        succeeded += played.unwrap_or_else(|_| panic!("seed {seed}"));
    }
    assert!(succeeded as u64 > rounds * u64::from(JOBS) / 2, "{succeeded}");
}
