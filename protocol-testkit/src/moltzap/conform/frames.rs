//! Checks that the model cannot lead, because they are about raw text or real time.

use moltzap_protocol::catalog::Server;
use moltzap_protocol::model::{ConnectionId, Correction};
use moltzap_protocol::rpc::{Catalog, RpcError};
use serde_json::{Value, json};

use super::Departure;
use super::line::Message;
use super::session::Session;
use super::who::Who;
use crate::generate::source::{NearMiss, Source};
use crate::world::Action;

const NEAR_MISSES_PER_METHOD: usize = 6;
const VALID_CALLS_PER_METHOD: usize = 2;

#[derive(Clone, Copy)]
pub(super) enum Probe {
    Malformed,
    Spellings,
    RequestIds,
    NearMisses,
    ValidCalls,
    RequestErrors,
    EmptyParams,
    Ambiguous,
    ErrorMessages,
    IdSpellings,
    Oversize,
    Routes,
    TiedRows,
    TiedConversations,
    /// With this task master.
    SpentLease(Who),
}

/// What must come of a frame.
#[derive(Debug, Clone, Copy)]
enum Due {
    Success,
    /// This error, with the id `p`.
    Error(i32),
    /// This error, with a null id.
    Anonymous(i32),
    /// One of JSON-RPC's errors for a bad frame, with either id.
    Refusal,
}

const INVALID: Due = Due::Anonymous(RpcError::INVALID_REQUEST);

fn request(method: &str, params: impl std::fmt::Display) -> String {
    format!(r#"{{"jsonrpc":"2.0","id":"p","method":"{method}","params":{params}}}"#)
}

impl Probe {
    pub(super) fn correction(self) -> Option<Correction> {
        match self {
            Self::RequestErrors => Some(Correction::RequestErrors),
            Self::EmptyParams => Some(Correction::EmptyParams),
            Self::Ambiguous => Some(Correction::StrictDecoding),
            Self::ErrorMessages => Some(Correction::ErrorMessages),
            Self::TiedConversations => Some(Correction::ConversationPaging),
            Self::IdSpellings => Some(Correction::OneIdSpelling),
            _ => None,
        }
    }

    pub(super) async fn run(
        self,
        session: &mut Session<'_>,
        from: ConnectionId,
    ) -> Result<(), Departure> {
        let frames = match self {
            Self::RequestIds => return request_ids(session, from).await,
            Self::ValidCalls => return valid_calls(session, from).await,
            Self::SpentLease(master) => {
                return super::lease::spent(session, from, ConnectionId(master as u64 + 1)).await;
            }
            Self::Oversize => return oversize(session).await,
            Self::Routes => return super::routes::run(session).await,
            Self::TiedRows => return super::ties::rows(session).await,
            Self::TiedConversations => return super::ties::conversations(session).await,
            Self::NearMisses => near_misses(session),
            Self::IdSpellings => {
                let own = session.world.agents[0].agent_id.to_string();
                let watch = |id: String| {
                    (
                        request("presence/subscribe", json!({ "agentIds": [id] })).into(),
                        Due::Success,
                    )
                };
                vec![watch(own.to_uppercase()), watch(format!("urn:uuid:{own}"))]
            }
            _ => self.frames(),
        };
        let steps = session.story.len();
        for (message, due) in frames {
            session.story.truncate(steps);
            session.story.push(format!(
                "{} sends {}",
                session.name(from),
                String::from_utf8_lossy(message.as_bytes())
            ));
            let must_have_message = !session.target.options.skips(Correction::ErrorMessages);
            let line = session.line(from).await?;
            line.send(message).await?;
            let mut got = Vec::from_iter(line.next().await?);
            got.extend(line.barrier().await?.0);
            if !matches!(&got[..], [only] if due.is(only) && !(must_have_message && only["error"]["message"] == ""))
            {
                return Err(Departure::new(due, Value::from(got)));
            }
        }
        Ok(())
    }

    fn frames(self) -> Vec<(Message, Due)> {
        let id = "00000000-0000-4000-8000-000000000000";
        let lease = |more: &str| {
            request(
                "dispatch/request",
                format!(
                    r#"{{"conversationId":"{id}","messageId":"{id}","senderAgentId":"{id}",{more}}}"#
                ),
            )
        };
        let (ping, not_json) =
            (request("network/ping", "{}"), Due::Anonymous(RpcError::PARSE_ERROR));
        let text = |frames: Vec<(String, Due)>| {
            Vec::from_iter(frames.into_iter().map(|(text, due)| (Message::Text(text), due)))
        };
        match self {
            Self::Malformed => {
                let mut frames = text(vec![
                    (ping[..30].into(), not_json),
                    (ping.replace(':', ";"), not_json),
                    (format!("[{ping}]"), INVALID),
                    (ping.replace("\"jsonrpc\":\"2.0\",", ""), INVALID),
                    (ping.replace("{}", "{},\"extra\":1"), INVALID),
                    (ping.replace("\"p\"", "7"), INVALID),
                    (r#"{"jsonrpc":"2.0","id":null,"result":{}}"#.into(), INVALID),
                    (
                        format!(
                            r#"{{"jsonrpc":"2.0","method":"task/failed","params":{{"taskId":"{id}"}}}}"#
                        ),
                        INVALID,
                    ),
                ]);
                frames.push((Message::Binary(b"\xFF\xFE{".to_vec()), not_json));
                frames.extend(text(vec![("not JSON".into(), not_json); 101]));
                frames
            }
            Self::Spellings => {
                let shuffled = " {\n\"params\" : { \"l\\u0069mit\": 1e1 }, \"method\": \"task\\/list\", \"id\": \"p\", \"jsonrpc\": \"2.0\" } ";
                let mut frames = text(vec![
                    (shuffled.into(), Due::Success),
                    (request("agents/lookupByName", r#"{"names":["\ud83d"]}"#), Due::Success),
                ]);
                frames.push((Message::Binary(ping.into()), Due::Success));
                frames
            }
            Self::RequestErrors => text(vec![
                (request("presence/update", "{}"), Due::Error(RpcError::METHOD_NOT_FOUND)),
                (request("task/create", "{}"), Due::Error(RpcError::METHOD_NOT_FOUND)),
                (request("task/list", r#"{"limit":0}"#), Due::Error(RpcError::INVALID_PARAMS)),
            ]),
            Self::EmptyParams => text(vec![
                (ping.replace(",\"params\":{}", ""), Due::Success),
                (request("task/list", "null"), Due::Success),
                ("null".into(), INVALID),
            ]),
            Self::Ambiguous => text(vec![
                (request("task/list", r#"{"limit":1,"limit":2}"#), Due::Refusal),
                (
                    format!(
                        r#"{{"jsonrpc":"2.0","id":"p","result":{}{}}}"#,
                        "[".repeat(200),
                        "]".repeat(200)
                    ),
                    Due::Refusal,
                ),
                (lease(r#""attempt":9007199254740993"#), Due::Refusal),
                (lease(r#""receivedAt":"2026-05-29T24:59:00+01:00""#), Due::Refusal),
                (
                    lease(r#""clock":{"domainId":"d","epoch":0,"vector":{"a\nb":"x"}}"#),
                    Due::Refusal,
                ),
            ]),
            _ => text(vec![
                (
                    request(
                        "network/connect",
                        r#"{"agentKey":"","minProtocol":"1","maxProtocol":"1"}"#,
                    ),
                    Due::Error(-32006),
                ),
                (request("presence/subscribe", json!({ "agentIds": [id] })), Due::Error(-32005)),
            ]),
        }
    }
}

impl Due {
    fn is(self, reply: &Value) -> bool {
        let (code, has_id) = (&reply["error"]["code"], reply["id"] == "p");
        match self {
            Self::Success => has_id && reply.get("result").is_some(),
            Self::Error(due) => has_id && *code == due,
            Self::Anonymous(due) => reply["id"].is_null() && *code == due,
            Self::Refusal => {
                [RpcError::PARSE_ERROR, RpcError::INVALID_REQUEST, RpcError::INVALID_PARAMS]
                    .iter()
                    .any(|it| code == it)
            }
        }
    }
}

impl std::fmt::Display for Due {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Success => write!(f, "one success"),
            Self::Error(code) => write!(f, "one error {code}, with a message and the request's id"),
            Self::Anonymous(code) => write!(f, "one error {code}, with a message and a null id"),
            Self::Refusal => write!(f, "one error -32700, -32600 or -32602"),
        }
    }
}

fn choices(random: &mut fastrand::Rng) -> Vec<u16> {
    (0..100).map(|_| random.u16(..)).collect()
}

fn near_misses(session: &Session<'_>) -> Vec<(Message, Due)> {
    let (options, mut frames) = (session.target.options, Vec::new());
    let random = &mut fastrand::Rng::with_seed(options.seed);
    let due = if options.skips(Correction::RequestErrors) {
        Due::Refusal
    } else {
        Due::Error(RpcError::INVALID_PARAMS)
    };
    for method in
        Server::INFO.methods().into_iter().flat_map(|method| [method; NEAR_MISSES_PER_METHOD])
    {
        let miss = Source::new(method.params).near_miss(&choices(random), &choices(random));
        // Upstream bounds few integers, and checks no value under a key with a line break.
        let is_ours = |miss: &NearMiss| {
            matches!(miss.fault, "too large" | "too small") || miss.path.contains("/vector/")
        };
        let fair =
            miss.filter(|miss| !(options.skips(Correction::StrictDecoding) && is_ours(miss)));
        frames.extend(fair.map(|miss| (request(method.name, miss.json).into(), due)));
    }
    frames
}

async fn valid_calls(session: &mut Session<'_>, from: ConnectionId) -> Result<(), Departure> {
    let random = &mut fastrand::Rng::with_seed(session.target.options.seed);
    for (index, method) in
        Server::INFO.methods().into_iter().flat_map(|it| [it; VALID_CALLS_PER_METHOD]).enumerate()
    {
        let Some(mut params) = Source::new(method.params).valid(&choices(random)).map(Value::from)
        else {
            continue;
        };
        // What a made-up cursor means is left open, and an app id may be someone else's.
        params.as_object_mut().map(|members| members.remove("cursor"));
        for id in ["/manifest/appId", "/appId"]
            .into_iter()
            .filter(|it| params.pointer(it).is_some())
            .collect::<Vec<_>>()
        {
            params.pointer_mut(id).into_iter().for_each(|id| {
                *id = json!(
                    session.world.made_up::<moltzap_protocol::wire::Uuid>(1000 + index as u64)
                );
            });
        }
        if let Some(Ok(call)) = params
            .to_string()
            .parse()
            .ok()
            .and_then(|params| Server::from_parts(method.name, &params))
        {
            session.step(&Action::Call(from, call)).await?;
        }
    }
    Ok(())
}

async fn request_ids(session: &mut Session<'_>, from: ConnectionId) -> Result<(), Departure> {
    let ids = ["", "0", "null", "é\"\n😀", &"x".repeat(2000), "again", "again"].map(String::from);
    session.story.push(format!(
        "{} sends a stray response, and then pings with these ids, without waiting: {ids:.20?}",
        session.name(from)
    ));
    let line = session.line(from).await?;
    line.send(r#"{"jsonrpc":"2.0","id":"stray","result":{}}"#.to_owned()).await?;
    for id in &ids {
        line.request(id, "network/ping", &json!({})).await?;
    }
    let mut got = line.take(ids.len()).await?;
    got.extend(line.barrier().await?.0);
    let answered = Vec::from_iter(got.iter().map(|frame| frame["id"].as_str().unwrap_or("(null)")));
    let count = |id: &String| {
        answered.iter().filter(|it| **it == id).count() == ids.iter().filter(|it| *it == id).count()
    };
    if got.len() == ids.len() && ids.iter().all(count) {
        Ok(())
    } else {
        Err(Departure::new("one reply with each id", format!("{answered:?}")))
    }
}

/// The limit is the server's to choose, so only silence is wrong.
async fn oversize(session: &mut Session<'_>) -> Result<(), Departure> {
    session.story.push("Another agent sends a ping with 17 MiB of spaces in it".to_owned());
    let mut line = session.target.log_in(&session.target.outsider().await?).await?;
    let padded = request("network/ping", " ".repeat(17 << 20) + "{}");
    match (line.send(padded).await, line.next().await) {
        (Ok(()), Ok(None)) => Err(Departure::new("a reply or a close", "nothing")),
        _ => Ok(()),
    }
}
