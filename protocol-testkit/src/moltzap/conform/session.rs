//! The server and the model, step by step.
//!
//! No step sleeps. It reads the frames that the model predicts, then pings every connection to
//! flush out any others, and goes on once the server's clock has moved, so that the rows of two
//! steps never tie.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use moltzap_protocol::layers::identity::AgentsRegisterParams;
use moltzap_protocol::model::{
    CallbackId, ConnectionId, Correction, Event, LogicalTick, Refusal, Sent, Status,
};
use moltzap_protocol::rpc::Catalog;
use moltzap_protocol::wire::{RawJson, Uuid, Wire};
use moltzap_protocol_net::moltzap::{CLAIM_PATH, REGISTER_PATH};
use serde_json::{Value, json};

use super::Departure;
use super::canon::Canon;
use super::line::Line;
use super::target::Target;
use crate::moltzap::tree::json;
use crate::server::routes::Answer;
use crate::world::plan::{BRIEF_MILLIS, PATIENT_MILLIS};
use crate::world::{Action, Played, Told, World};

/// How long a connection that has not logged in is kept.
const WITHOUT_LOGIN: Duration = Duration::from_secs(1);

/// A frame that the model predicts.
struct Expected {
    /// For a reply, the method that it answers.
    method: &'static str,
    frame: Value,
    callback: Option<CallbackId>,
}

pub(super) struct Session<'t> {
    pub(super) target: &'t Target<'t>,
    pub(super) world: World,
    pub(super) canon: Canon,
    pub(super) story: Vec<String>,
    timeout: Duration,
    lines: BTreeMap<ConnectionId, Line>,
    /// The server's id for each callback.
    callbacks: BTreeMap<CallbackId, Value>,
    methods: BTreeMap<LogicalTick, &'static str>,
    cursors: BTreeMap<(ConnectionId, String), Value>,
    /// A connection that the model does not know of, for the clock and for the barrier of a close.
    outsider: Option<Line>,
}

/// `action`, and then the timeouts that are brief enough to pass during the step.
pub(super) fn foresee(world: &mut World, action: &Action, ids: [Uuid; 2]) -> Played {
    let mut played = world.apply_with(action, ids);
    while world.state().next_deadline().is_some_and(|due| due <= world.now() + BRIEF_MILLIS) {
        let later = world.apply(&Action::Wait(BRIEF_MILLIS)).effects;
        played.effects.events.extend(later.events);
        played.effects.corrections.extend(later.corrections);
    }
    if matches!(played.told, Told::Registration(Err(Refusal::NameTaken))) {
        played.effects.corrections.push(Correction::TypedErrors);
    }
    played
}

impl<'t> Session<'t> {
    pub(super) fn new(target: &'t Target<'t>, timeout: Duration) -> Self {
        let (world, canon) = (
            World::remote(fastrand::u64(1 << 60..), target.options.protocol.version),
            Canon::default(),
        );
        Self {
            target,
            world,
            canon,
            story: Vec::new(),
            timeout,
            lines: BTreeMap::new(),
            callbacks: BTreeMap::new(),
            methods: BTreeMap::new(),
            cursors: BTreeMap::new(),
            outsider: None,
        }
    }

    pub(super) async fn line(&mut self, id: ConnectionId) -> Result<&mut Line, Departure> {
        Ok(match self.lines.entry(id) {
            std::collections::btree_map::Entry::Occupied(entry) => entry.into_mut(),
            std::collections::btree_map::Entry::Vacant(entry) => entry.insert(
                Line::open(&self.target.dialer, self.target.options.protocol, self.timeout).await?,
            ),
        })
    }

    /// Plays `action` on both, unless a correction that is skipped would decide it.
    pub(super) async fn step(&mut self, action: &Action) -> Result<(), Departure> {
        let (mut ahead, ids) = (self.world.clone(), self.world.fresh_ids());
        let played = foresee(&mut ahead, action, ids);
        if played.effects.corrections.iter().any(|it| self.target.options.skips(*it)) {
            return Ok(());
        }
        self.drop_stale_lines();
        ids.iter().for_each(|id| self.canon.expect_id(id.to_string()));
        self.story.push(self.describe(action));
        let mut expected: BTreeMap<ConnectionId, Vec<Expected>> = BTreeMap::new();
        if let (Action::Call(from, call), Told::Status(status)) = (action, &played.told) {
            let tick = ahead.state().tick();
            self.methods.insert(tick, call.method());
            expected.entry(*from).or_default().extend(self.reply(tick, status));
        }
        for event in &played.effects.events {
            expected.entry(event.to).or_default().extend(self.frame(event));
        }
        self.perform(action, &played.told, ahead.state().tick()).await?;

        let mut got = BTreeMap::new();
        for (&id, frames) in &expected {
            let due = self.line(id).await?.take(frames.len()).await;
            got.insert(id, due.map_err(|it| self.at(id, it))?);
        }
        for id in Vec::from_iter(self.lines.keys().copied()) {
            let more = self.line(id).await?.barrier().await.map_err(|it| self.at(id, it))?.0;
            let frames = [got.remove(&id).unwrap_or_default(), more].concat();
            let is_ordered = !matches!(action, Action::Close(_));
            self.compare(id, &expected.remove(&id).unwrap_or_default(), &frames, is_ordered)
                .map_err(|it| self.at(id, it))?;
        }
        // With the server's own ids, the model breaks ties as the server must.
        let ids = ids.map(|id| {
            self.canon.adopt(&id.to_string()).and_then(|it| it.parse().ok()).unwrap_or(id)
        });
        let before = (self.world.agents.len(), self.logins());
        foresee(&mut self.world, action, ids);
        self.retell(action, before);
        self.let_the_clock_move().await
    }

    /// A server may have any deadline for a login. Until then a connection holds nothing, so a new
    /// one does as well.
    fn drop_stale_lines(&mut self) {
        let state = self.world.state();
        self.lines.retain(|id, line| {
            state.agent_of(*id).is_some() || line.opened.elapsed() < WITHOUT_LOGIN
        });
    }

    fn at(&self, id: ConnectionId, departure: Departure) -> Departure {
        Departure { place: self.name(id), ..departure }
    }

    async fn perform(
        &mut self,
        action: &Action,
        told: &Told,
        tick: LogicalTick,
    ) -> Result<(), Departure> {
        match (action, told.clone()) {
            (Action::Register(params), Told::Registration(outcome)) => {
                self.post::<AgentsRegisterParams>(
                    REGISTER_PATH,
                    params,
                    outcome.map_or_else(Answer::from, Answer::from),
                )
                .await
            }
            (Action::Claim(params), Told::Claim(outcome)) => {
                self.post(CLAIM_PATH, params, outcome.map_or_else(Answer::from, Answer::from)).await
            }
            (Action::Call(from, call), _) => {
                let ours = json(&call.params());
                let mut params = self.canon.for_server(&ours);
                // Where two callers got one cursor from the model, each goes on with its own.
                let own = ours["cursor"]
                    .as_str()
                    .and_then(|it| self.cursors.get(&(*from, it.to_owned())));
                own.into_iter().for_each(|own| params["cursor"] = own.clone());
                self.line(*from).await?.request(&request_id(tick), call.method(), &params).await
            }
            (Action::Answer(from, callback, answer), _) => {
                let mut frame = json!({ "jsonrpc": "2.0", "id": self.callbacks.get(callback) });
                match answer {
                    Ok(result) => frame["result"] = self.canon.for_server(&json(result)),
                    Err(error) => {
                        frame["error"] =
                            json!({ "code": error.code(), "message": error.message() });
                    }
                }
                self.line(*from).await?.send(frame.to_string()).await
            }
            (Action::Close(id), _) => self.close(*id).await,
            _ => Ok(()),
        }
    }

    async fn post<T: Wire>(
        &mut self,
        path: &str,
        params: &T,
        Answer(status, body): Answer,
    ) -> Result<(), Departure> {
        let (got_status, got) =
            self.target.post(path, self.canon.for_server(&json(&RawJson::of(params)))).await?;
        if got_status == status.as_u16() && self.canon.matches("", &body, &got) {
            return Ok(());
        }
        Err(Departure::new(
            format!("{} {}", status.as_u16(), self.canon.for_server(&body)),
            format!("{got_status} {got}"),
        ))
    }

    /// The last thing that a server does for a close is to fail that connection's callbacks. So it
    /// is given one, and the failure of that is the sign that the close is complete.
    async fn close(&mut self, id: ConnectionId) -> Result<(), Departure> {
        let Some(mut line) = self.lines.remove(&id) else { return Ok(()) };
        if self.world.state().agent_of(id).is_none() {
            line.close().await;
            return Ok(());
        }
        let app = Uuid::new_v4();
        line.request(
            "sentinel",
            "apps/register",
            &json(&World::manifest(app, PATIENT_MILLIS).params()),
        )
        .await?;
        line.until_reply("sentinel").await?;
        let outsider = self.outsider().await?;
        outsider
            .request("sentinel", "task/request", &json!({ "appId": app, "invitedAgentIds": [] }))
            .await?;
        line.next().await?.ok_or_else(|| Departure::new("the callback task/create", "nothing"))?;
        line.close().await;
        let failed = outsider.until_reply("sentinel").await;
        failed.map(drop).map_err(|it| {
            Departure::new("the failure of a callback whose connection has closed", it.got)
        })
    }

    async fn outsider(&mut self) -> Result<&mut Line, Departure> {
        let line = match self.outsider.take() {
            Some(line) => line,
            None => self.target.log_in(&self.target.outsider().await?).await?,
        };
        Ok(self.outsider.insert(line))
    }

    async fn let_the_clock_move(&mut self) -> Result<(), Departure> {
        let (deadline, line) = (Instant::now() + self.timeout, self.outsider().await?);
        let (_, first) = line.barrier().await?;
        while first.is_some() && Instant::now() < deadline {
            if line.barrier().await?.1 != first {
                return Ok(());
            }
        }
        Err(Departure::new(
            "network/ping to give a time that moves",
            first.unwrap_or_else(|| "no time".into()),
        ))
    }

    fn reply(&self, tick: LogicalTick, status: &Status) -> Option<Expected> {
        let mut frame = json!({ "id": request_id(tick) });
        match status.to_wire()? {
            Ok(result) => frame["result"] = json(&result),
            Err(error) => {
                frame["error"] = json!({ "code": error.code() });
                error.raw_data().into_iter().for_each(|data| frame["error"]["data"] = json(data));
            }
        }
        Some(Expected { method: self.methods.get(&tick)?, frame, callback: None })
    }

    fn frame(&self, event: &Event) -> Option<Expected> {
        let expected = |method, params, callback| {
            Some(Expected {
                method,
                frame: json!({ "method": method, "params": json(&params) }),
                callback,
            })
        };
        match &event.sent {
            Sent::Notification(it) => expected(it.method(), it.params(), None),
            Sent::Callback(id, it) => expected(it.method(), it.params(), Some(*id)),
            Sent::Reply { tick, status, .. } => self.reply(*tick, status),
        }
    }

    /// Replies and callbacks may come anywhere, and notifications of one method in any order, but
    /// for the changes of one agent's presence.
    fn compare(
        &mut self,
        id: ConnectionId,
        expected: &[Expected],
        got: &[Value],
        is_ordered: bool,
    ) -> Result<(), Departure> {
        let mut left = Vec::from_iter(got.iter().map(|frame| (frame, essence(frame))));
        let mut matched = 0;
        for it in expected {
            let is_same_presence = |got: &Value| {
                it.method == "presence/changed"
                    && got["method"] == it.method
                    && got["params"]["agentId"] == it.frame["params"]["agentId"]
            };
            let in_turn = left
                .iter()
                .position(|(frame, _)| is_same_presence(frame))
                .map_or(left.len(), |first| first + 1);
            let Some(at) = left[..in_turn]
                .iter()
                .position(|(_, essence)| self.canon.matches(it.method, &it.frame, essence))
            else {
                break;
            };
            let (frame, _) = left.remove(at);
            self.callbacks.extend(it.callback.map(|callback| (callback, frame["id"].clone())));
            if let Some(cursor) = it.frame["result"]["nextCursor"].as_str() {
                self.cursors.insert((id, cursor.to_owned()), frame["result"]["nextCursor"].clone());
            }
            if frame["error"]["message"] == ""
                && !self.target.options.skips(Correction::ErrorMessages)
            {
                return Err(Departure::new("an error with a message", frame));
            }
            matched += 1;
        }
        let announced = expected
            .iter()
            .filter(|it| it.callback.is_none())
            .filter_map(|it| it.frame.get("method"));
        let is_in_order = !is_ordered
            || announced.eq(got
                .iter()
                .filter(|it| it.get("id").is_none())
                .filter_map(|it| it.get("method")));
        if matched == expected.len() && left.is_empty() && is_in_order {
            return Ok(());
        }
        let shown = |frames: Vec<Value>| {
            if frames.is_empty() {
                "nothing".into()
            } else {
                Vec::from_iter(frames.iter().map(Value::to_string)).join("\n")
            }
        };
        Err(Departure::new(
            shown(expected.iter().map(|it| self.canon.for_server(&it.frame)).collect()),
            shown(got.iter().map(essence).collect()),
        ))
    }
}

fn request_id(tick: LogicalTick) -> String {
    format!("rpc-{tick}")
}

/// A frame without what the protocol leaves open: a callback's id, and an error's message.
fn essence(frame: &Value) -> Value {
    let mut frame = frame.clone();
    if let Value::Object(members) = &mut frame {
        members.remove("jsonrpc");
        if members.contains_key("method") {
            members.remove("id");
        }
        members
            .get_mut("error")
            .and_then(Value::as_object_mut)
            .map(|error| error.remove("message"));
    }
    frame.sort_all_objects();
    frame
}
