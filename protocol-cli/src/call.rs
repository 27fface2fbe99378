//! `call`: makes one call, and prints what comes back.

use std::time::Duration;

use moltzap_protocol::rpc::{Caller, ClientKind, Contract, Frame, Invocation, Limits, Side};
use moltzap_protocol::schema::Bundle;
use moltzap_protocol::wire::{Invalid, RawJson};
use moltzap_protocol_net::{CallError, Client, ClientBuilder, ConnectError, LoginError, Settings};
use serde_json::{Value, json};

use crate::outcome::{Outcome, Stop, Verdict, complain, print};
use crate::runtime::{block_on, interrupted};
use crate::{spec, target};

/// The call with which OpenRPC asks a server for its specification.
const DISCOVER: &str = "rpc.discover";

/// Call a method of a server, and print its result
///
/// Exits with 0 on a result, 1 if the server answers with an error, and 2 if the call could not be made.
#[derive(clap::Args)]
#[command(
    after_help = "call http://127.0.0.1:8080 METHOD '{\"name\": \"value\"}'\ncall http://127.0.0.1:8080 rpc.discover > openrpc.json\ncall --spec openrpc.json stdio METHOD -- ./server --stdio"
)]
pub struct Arguments {
    #[arg(help = target::HELP)]
    target: String,
    /// The method
    method: String,
    /// Its params, as JSON; `null` leaves them out
    #[arg(default_value = "null")]
    params: String,
    #[command(flatten)]
    protocol: spec::Choice,
    /// A call or a notification to send first, such as a login; may be repeated
    #[arg(long, num_args = 2, value_names = ["METHOD", "PARAMS"])]
    first: Vec<String>,
    /// After the result, print each notification until interrupted; over HTTP, those of this call
    #[arg(long)]
    watch: bool,
    /// How long to wait for the connection, and for each result
    #[arg(long, value_name = "SECONDS", default_value_t = 30)]
    timeout: u64,
    #[command(flatten)]
    reach: target::Options,
}

impl Arguments {
    /// `compiled` gives a client of the built-in protocol, with its own login if it has one.
    pub fn run<K: Caller>(
        self,
        compiled: impl FnOnce() -> Result<ClientBuilder<K>, Stop>,
    ) -> Outcome {
        let mut bundle = self.protocol.bundle::<K::Protocol>()?;
        let is_discovery = self.method == DISCOVER && bundle.method(DISCOVER).is_none();
        if is_discovery {
            bundle = with_discovery(&bundle)?;
        }
        if self.protocol.is_given() || is_discovery {
            let builder = Client::for_bundle(bundle.clone());
            return self.call(
                builder,
                &bundle,
                |method, params| bundle.parse_call(method, params),
                &bundle,
            );
        }
        self.call(compiled()?, &bundle, K::from_json, &())
    }

    /// `read` gives the call of a method with its params, if the client may make it.
    fn call<K: ClientKind>(
        &self,
        mut builder: ClientBuilder<K>,
        bundle: &Bundle,
        read: impl Fn(&str, &str) -> Option<Result<K::Call, Invalid>>,
        rules: &<K::Contract as Contract>::Rules,
    ) -> Outcome {
        let parse = |method: &str, params: &str| {
            read(method, params)
                .ok_or_else(|| not_callable(bundle, method, self.protocol.is_given()))?
                .map_err(|fault| invalid(method, fault))
        };
        let parse_notification = |method: &str, params: &str| {
            let frame = format!(
                r#"{{"jsonrpc":"2.0","method":{},"params":{}}}"#,
                Value::from(method),
                params.parse::<RawJson>()?
            );
            match K::Contract::decode_from_client(rules, Limits::new(), &frame).frame {
                Ok(Frame::Notification(notification)) => Ok(notification),
                Ok(_) => Err(Invalid::new("a notification", "another frame")),
                Err(malformed) => Err(malformed.fault().clone()),
            }
        };
        let call = parse(&self.method, &self.params)?;
        for [method, params] in self.first.as_chunks().0 {
            if bundle.method(method).is_some_and(|it| it.result.is_none()) {
                let notification =
                    parse_notification(method, params).map_err(|fault| invalid(method, fault))?;
                builder = builder.on_connect(move |client: Client<K>| {
                    let sent =
                        client.notify_any(&notification).map_err(|it| LoginError::Fatal(it.into()));
                    std::future::ready(sent)
                });
                continue;
            }
            let first = parse(method, params)?;
            builder = builder.on_connect(move |client: Client<K>| {
                let first = first.clone();
                async move { Ok(client.call_any(&first).await.map(drop)?) }
            });
        }
        let (mut settings, timeout) = (Settings::default(), Duration::from_secs(self.timeout));
        (settings.login_timeout, settings.call_timeout) = (timeout, timeout);
        let dialer = self.reach.dialer(&self.target, bundle)?;
        block_on(async {
            let (client, mut notifications) = builder
                .settings(settings)
                .connect_with(dialer)
                .await
                .map_err(|error: ConnectError| Stop::because(error))?;
            let outcome = client.call_any(&call).await;
            let stop = self.watch.then(interrupted).transpose()?;
            match outcome {
                Ok(result) => print(format!("{}\n", one_line(&result)))?,
                Err(CallError::Failed(error)) => {
                    complain(error.raw_data().map_or_else(
                        || error.to_string(),
                        |data| format!("{error}: {}", one_line(data)),
                    ));
                    client.close().await;
                    return Ok(Verdict::Faulty);
                }
                Err(error) => {
                    // A reply that could not be matched with the call says why none has come.
                    while let Ok(Some(item)) =
                        tokio::time::timeout(Duration::ZERO, notifications.recv()).await
                    {
                        item.err().into_iter().for_each(complain);
                    }
                    return Err(Stop::because(error));
                }
            }
            // The notifications of a POST come before its result, so there are none to wait for.
            let is_post = self.target.trim().to_ascii_lowercase().starts_with("http");
            if is_post {
                client.close().await;
            }
            let watch = async {
                while let Some(item) = notifications.recv().await {
                    match item {
                        Ok(it) => print(format!(
                            "{{\"method\":{},\"params\":{}}}\n",
                            Value::from(it.facts().name),
                            it.params_text()
                        ))?,
                        Err(interruption) => complain(interruption),
                    }
                }
                if is_post { Ok(Verdict::Good) } else { Err(Stop::because(client.closed().await)) }
            };
            if let Some(stop) = stop {
                tokio::select! { ended = watch => return ended, () = stop => {} }
            }
            client.close().await;
            Ok(Verdict::Good)
        })
    }
}

/// Specifications seldom list that call, and whoever makes it may have no specification yet.
fn with_discovery(bundle: &Bundle) -> Result<Bundle, Stop> {
    let mut document = bundle.as_value().clone();
    document["methods"][DISCOVER] = json!({
        "layer": bundle.layers().first().map_or("main", |layer| &layer.name),
        "sender": "client",
        "params": { "type": ["object", "array"] },
        "result": { "type": "object" },
        "errors": [],
    });
    document.to_string().parse().map_err(Stop::because)
}

fn invalid(method: &str, fault: Invalid) -> Stop {
    Stop::because(format!("invalid params for {method}: {fault}"))
}

/// In JSON a line break can only be whitespace.
fn one_line(json: &RawJson) -> String {
    json.as_str().replace(['\n', '\r'], " ")
}

fn not_callable(bundle: &Bundle, method: &str, has_spec: bool) -> Stop {
    let calls = bundle.methods().filter(|it| it.result.is_some() && it.is_sent_by(Side::Client));
    let unknown =
        || Stop::unknown(bundle.name(), "method", method, calls.map(|it| it.name.as_str()));
    match bundle.method(method) {
        Some(it) if it.result.is_none() => {
            Stop::because(format!("{method} is a notification, not a call"))
        }
        Some(it) => Stop::because(format!("{method} is a call that the {} makes", it.sender)),
        None if has_spec => unknown(),
        None => unknown().with_advice(format!(
            "For another protocol, give its specification with --spec, \
             or first fetch that with `call URL {DISCOVER}`"
        )),
    }
}
