//! Tells the model a story, and gives back what happened in few words.
//!
//! Whatever is made gets a short name, which stands for its id in params and in what is told back:
//! agents are `A`, tasks `T1`, conversations `V1`, messages `m1`, leases `L1`, dispatches `P1`,
//! contacts `K1`, users `U1` and apps `X`. `A2` is a second connection of `A`. A step gives its
//! outcome, then each frame that it caused as `recipients<-what`, with nothing left out.

use std::collections::BTreeMap;

use moltzap_protocol::catalog::Server;
use moltzap_protocol::layers::identity::{
    AgentsClaimParams, AgentsRegisterParams, AgentsRegisterResult,
};
use moltzap_protocol::layers::task::DEFAULT_APP_ID;
use moltzap_protocol::model::{Config, ConnectionId, Correction, Sent, Status};
use moltzap_protocol::rpc::{Catalog, RpcError};
use moltzap_protocol::wire::Uuid;
use moltzap_protocol_testkit::world::{Action, Told, World};
use serde_json::{Value, json};

pub struct Story {
    pub world: World,
    ids: BTreeMap<String, String>,
    pub agents: BTreeMap<String, AgentsRegisterResult>,
    connections: BTreeMap<String, ConnectionId>,
    asked: Vec<(ConnectionId, moltzap_protocol::model::CallbackId)>,
    /// The last result or error data, with names for ids.
    pub last: Value,
    /// The params of the last notification or callback of each method.
    pub params: BTreeMap<&'static str, Value>,
    pub corrections: Vec<Correction>,
}

impl Story {
    pub fn on(config: Config, agents: &str) -> Self {
        let made_up = ["U1", "U2", "U3", "X", "Y", "nobody"]
            .iter()
            .zip(1..)
            .map(|(name, n)| (name.to_string(), Uuid::from_u128(0xABC0 + n).to_string()));
        let ids = made_up.chain([("default".into(), DEFAULT_APP_ID.to_string())]).collect();
        let mut story = Self {
            world: World::new(config),
            ids,
            agents: BTreeMap::new(),
            connections: BTreeMap::new(),
            asked: vec![],
            last: Value::Null,
            params: BTreeMap::new(),
            corrections: vec![],
        };
        for agent in agents.split_whitespace() {
            story.register(agent);
            story.connect(agent);
        }
        story
    }

    /// These agents, each with one connection.
    pub fn of(agents: &str) -> Self {
        Self::on(Config::default(), agents)
    }

    /// The first agent asks the default app for the task `T1` with the others, and the conversation `V1`.
    pub fn default_app(agents: &str) -> Self {
        let mut story = Self::of(agents);
        story.request("default", agents);
        story
    }

    /// The same for the app `X`, which `M` serves with timeouts of 200 ms.
    pub fn moderated(agents: &str) -> Self {
        let mut story = Self::of(&format!("{agents} M"));
        story.serve("M", "X");
        story.request("X", agents);
        story.answer(json!({ "verdict": { "decision": "accept" } }));
        story
    }

    pub fn request(&mut self, app: &str, agents: &str) -> String {
        let agents: Vec<_> = agents.split_whitespace().collect();
        self.call(
            agents[0],
            "task/request",
            json!({ "appId": app, "invitedAgentIds": agents[1..], "initialConversation": {} }),
        )
    }

    pub fn serve(&mut self, who: &str, app: &str) -> String {
        let hook = json!({ "timeout_ms": 200 });
        let hooks =
            json!({ "task_create": hook, "message_authorize": hook, "dispatch_authorize": hook });
        self.call(
            who,
            "apps/register",
            json!({ "manifest": { "appId": app, "name": "", "hooks": hooks } }),
        )
    }

    pub fn register(&mut self, name: &str) -> String {
        let params =
            AgentsRegisterParams::new(format!("agent-{}", name.to_lowercase()).parse().unwrap());
        let Told::Registration(outcome) = self.world.apply(&Action::Register(params)).told else {
            unreachable!()
        };
        outcome.map_or_else(
            |refusal| format!("{refusal:?}"),
            |it| {
                self.ids.insert(name.into(), it.result.agent_id.to_string());
                self.agents.insert(name.into(), it.result);
                "ok".into()
            },
        )
    }

    pub fn claim(&mut self, agent: &str, user: &str) -> String {
        let token = self.agents.get(agent).map_or("unknown", |it| it.claim_token.expose());
        let params = AgentsClaimParams::new(token.parse().unwrap(), self.id(user));
        let Told::Claim(outcome) = self.world.apply(&Action::Claim(params)).told else {
            unreachable!()
        };
        outcome.map_or_else(
            |refusal| format!("{refusal:?}"),
            |it| if it.is_new { "new" } else { "again" }.into(),
        )
    }

    pub fn id<T: std::str::FromStr<Err: std::fmt::Debug>>(&self, name: &str) -> T {
        self.ids[name].parse().unwrap()
    }

    pub fn connect(&mut self, who: &str) -> String {
        self.connect_within(who, "2026.529.0", "2026.529.0")
    }

    pub fn connect_within(&mut self, who: &str, min: &str, max: &str) -> String {
        let key = self
            .agents
            .get(who)
            .unwrap_or_else(|| &self.agents[&who[..1]])
            .api_key
            .expose()
            .clone();
        self.call(
            who,
            "network/connect",
            json!({ "agentKey": key, "minProtocol": min, "maxProtocol": max }),
        )
    }

    pub fn disconnect(&mut self, who: &str) -> String {
        let connection = self.connections.remove(who).unwrap();
        self.play(&Action::Close(connection))
    }

    pub fn wait(&mut self, millis: i64) -> String {
        self.play(&Action::Wait(millis))
    }

    pub fn call(&mut self, who: &str, method: &str, params: Value) -> String {
        let params = map_strings(params, &|text| self.ids.get(text).cloned());
        let call =
            Server::from_parts(method, &params.to_string().parse().unwrap()).unwrap().unwrap();
        let connection =
            *self.connections.entry(who.into()).or_insert(self.world.next_connection());
        self.play(&Action::Call(connection, call))
    }

    /// A call about `T1` and `V1`, with `more` params.
    pub fn in_v1(&mut self, who: &str, method: &str, mut more: Value) -> String {
        (more["taskId"], more["conversationId"]) = ("T1".into(), "V1".into());
        self.call(who, &method.replace("…/", "task/conversation/"), more)
    }

    pub fn send(&mut self, who: &str) -> String {
        self.send_with(who, json!({}))
    }

    pub fn send_with(&mut self, who: &str, mut more: Value) -> String {
        more["parts"] =
            json!([{ "type": "text", "text": "Hi" }, { "type": "text", "text": "there" }]);
        self.in_v1(who, "messages/send", more)
    }

    /// The names of the messages that `who` lists, and `+` if there are more.
    pub fn history(&mut self, who: &str, params: Value) -> String {
        match self.in_v1(who, "messages/list", params).as_str() {
            "ok" => self.listed("messages") + if self.last["hasMore"] == true { " +" } else { "" },
            error => error.into(),
        }
    }

    /// The names of the rows under `key` in the last result.
    pub fn listed(&self, key: &str) -> String {
        let name = |row: &Value| {
            row["id"].as_str().or(row["conversation"]["id"].as_str()).unwrap().to_owned()
        };
        Vec::from_iter(self.last[key].as_array().unwrap().iter().map(name)).join(" ")
    }

    pub fn ask(&mut self, who: &str) -> String {
        self.call(
            who,
            "dispatch/request",
            json!({ "conversationId": "V1", "messageId": "nobody", "senderAgentId": "A" }),
        )
    }

    /// Answers the latest callback that has not been answered.
    pub fn answer(&mut self, result: Value) -> String {
        let (connection, callback) = self.asked.pop().unwrap();
        let result = map_strings(result, &|text| self.ids.get(text).cloned());
        let answer = if result.is_null() {
            Err(RpcError::new(1, "Failed"))
        } else {
            Ok(result.to_string().parse().unwrap())
        };
        self.play(&Action::Answer(connection, callback, answer))
    }

    pub fn forward(&mut self, recipients: &str) -> String {
        self.answer(json!({ "verdict": { "decision": "Forward", "recipients": Vec::from_iter(recipients.split_whitespace()) } }))
    }

    pub fn admit(&mut self, admission: Value) -> String {
        self.answer(json!({ "admission": admission }))
    }

    fn play(&mut self, action: &Action) -> String {
        let played = self.world.apply(action);
        self.corrections = played.effects.corrections.clone();
        self.name_what_is_new();
        let mut parts: Vec<(Vec<String>, String)> = Vec::new();
        if let Told::Status(status) = &played.told {
            parts.push((vec![], self.status(status)));
        }
        for event in &played.effects.events {
            let what = match &event.sent {
                Sent::Notification(it) => self.frame(&**it),
                Sent::Callback(id, it) => {
                    self.asked.push((event.to, *id));
                    self.frame(&**it) + "?"
                }
                Sent::Reply { status, .. } => self.status(status),
            };
            let to = self.connections.iter().find(|(_, id)| **id == event.to).unwrap().0.clone();
            match parts.last_mut() {
                Some((recipients, last)) if *last == what && !recipients.is_empty() => {
                    recipients.push(to);
                }
                _ => parts.push((vec![to], what)),
            }
        }
        let part = |(mut to, what): (Vec<String>, String)| {
            to.sort();
            if to.is_empty() { what } else { format!("{}<-{what}", to.join(",")) }
        };
        Vec::from_iter(parts.into_iter().map(part)).join("; ")
    }

    fn status(&mut self, status: &Status) -> String {
        let (word, json) = match status {
            Status::Suspended => return "waits".into(),
            Status::Ok(answer) => ("ok".to_owned(), Some(answer.to_raw())),
            Status::Err(error) => (
                format!("{error:?}").split("Error").next().unwrap().into(),
                RpcError::from(error.clone()).raw_data().cloned(),
            ),
        };
        let json = json.map_or(Value::Null, |it| it.as_str().parse().unwrap());
        json["contact"]["id"].as_str().into_iter().for_each(|id| self.name("K", id.into()));
        self.last = self.named(json);
        word
    }

    /// The method, and the members that say what it is about.
    fn frame(&mut self, frame: &impl Catalog) -> String {
        let params = self.named(frame.params().as_str().parse().unwrap());
        let telling: &[&str] = match frame.method() {
            "presence/changed" => &["/agentId", "/status"],
            "messages/received" => &["/message/id"],
            "dispatch/release" => &["/leaseId", "/verdict/decision", "/verdict/reason"],
            "dispatches/consumed" | "dispatches/expired" => &["/leaseId"],
            "task/failed" => &["/reason"],
            method if method.starts_with("task/conversation/") => {
                &["/conversationId", "/addedAgentId", "/removedAgentId", "/reason"]
            }
            _ => &[],
        };
        let words = telling.iter().filter_map(|it| params.pointer(it)?.as_str());
        let text = words
            .fold(frame.method().replace("task/conversation/", "…/"), |text, word| {
                format!("{text} {word}")
            });
        self.params.insert(frame.method(), params);
        text
    }

    fn name_what_is_new(&mut self) {
        let state = self.world.state();
        let conversations = || state.conversations().map(|(_, it)| it.id);
        let mut found: Vec<_> = state.tasks().map(|it| ("T", it.id.to_string())).collect();
        found.extend(conversations().map(|id| ("V", id.to_string())));
        found.extend(
            conversations()
                .filter_map(|id| state.messages(id).last())
                .map(|it| ("m", it.message.id.to_string())),
        );
        found.extend(
            state
                .leases()
                .flat_map(|it| [("L", it.lease_id.to_string()), ("P", it.dispatch_id.to_string())]),
        );
        found.into_iter().for_each(|(prefix, id)| self.name(prefix, id));
    }

    fn name(&mut self, prefix: &str, id: String) {
        if !self.ids.values().any(|known| *known == id) {
            let free =
                (1..).map(|n| format!("{prefix}{n}")).find(|name| !self.ids.contains_key(name));
            self.ids.insert(free.unwrap(), id);
        }
    }

    fn named(&self, json: Value) -> Value {
        map_strings(json, &|text| {
            self.ids.iter().find(|(_, id)| *id == text).map(|(name, _)| name.clone())
        })
    }
}

fn map_strings(json: Value, map: &dyn Fn(&str) -> Option<String>) -> Value {
    match json {
        Value::String(text) => map(&text).unwrap_or(text).into(),
        Value::Array(items) => items.into_iter().map(|it| map_strings(it, map)).collect(),
        Value::Object(members) => {
            members.into_iter().map(|(key, it)| (key, map_strings(it, map))).collect()
        }
        other => other,
    }
}
