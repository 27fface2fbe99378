//! The language of the named checks. A script says only what the clients do; the model says what
//! must come of it.

use std::collections::BTreeMap;

use moltzap_protocol::catalog::Server;
use moltzap_protocol::layers::identity::{AgentsClaimParams, ClaimToken};
use moltzap_protocol::layers::task::DEFAULT_APP_ID;
use moltzap_protocol::model::{ConnectionId, Correction};
use moltzap_protocol::rpc::{Catalog, RpcError};
use moltzap_protocol::wire::Uuid;
use serde_json::{Value, json};

use super::Departure;
use super::canon::almost;
use super::frames::Probe;
use super::session::{Session, foresee};
use super::who::Who;
use crate::world::plan::{BRIEF_MILLIS, PATIENT_MILLIS};
use crate::world::{Action, World};

/// In JSON, `$0` is the agent of that number and `$u0` a user. `$task`, `$conversation`, `$message`,
/// `$contact`, `$lease`, `$dispatch` and `$cursor` are the latest of their kinds. `$app` is served
/// by `Serve`, `$default` is the default app, `$key` the caller's, and `$nothing` names nothing.
/// `$almost` is that key but for a digit, `$elsewhere` a message of the first conversation, and
/// `$long` the longest text.
#[derive(Clone, Copy)]
pub(super) enum Step {
    /// So many agents register.
    Agents(usize),
    /// A new connection logs in.
    Connect(Who),
    /// A new connection, which does not.
    Open(Who),
    Disconnect(Who),
    /// The user of that number claims the agent.
    Claim(Who, u64),
    /// The name of the first agent is registered again.
    RegisterAgain,
    /// Registers `$app`, whose callbacks have all the time they need.
    Serve(Who),
    /// Registers `$hasty`, whose callbacks other than `task/create` time out within the step.
    ServeHastily(Who),
    Call(Who, &'static str, &'static str),
    /// A call whose params are `$task`, `$conversation` and these.
    Within(Who, &'static str, &'static str),
    /// Asks for a task whose conversation has the agents numbered 1 to 255, and invites one more.
    Crowd(Who),
    /// Answers the latest callback that is open, or with `null` fails it.
    Answer(&'static str),
    Probe(Who, Probe),
    All(&'static [Step]),
    Times(usize, &'static Step),
}

#[derive(Default)]
struct Cast(BTreeMap<Who, ConnectionId>);

fn flat(steps: &[Step]) -> Vec<Step> {
    let flatten = |step: &Step| match *step {
        Step::All(steps) => flat(steps),
        Step::Times(count, step) => vec![*step; count],
        Step::Agents(count) => vec![*step; count],
        step => vec![step],
    };
    steps.iter().flat_map(flatten).collect()
}

/// The corrections that a script rests on, which the model knows without a server.
pub(super) fn corrections(steps: &[Step]) -> Vec<Correction> {
    let (mut world, mut cast, mut corrections) =
        (World::remote(1, moltzap_protocol::PROTOCOL_VERSION), Cast::default(), Vec::new());
    for step in flat(steps) {
        if let Step::Probe(_, probe) = step {
            corrections.extend(probe.correction());
        }
        if let Some(action) = cast.action(&world, step) {
            let ids = world.fresh_ids();
            corrections.extend(foresee(&mut world, &action, ids).effects.corrections);
        }
    }
    corrections.sort();
    corrections.dedup();
    corrections
}

pub(super) async fn play(session: &mut Session<'_>, steps: &[Step]) -> Result<(), Departure> {
    let mut cast = Cast::default();
    for step in flat(steps) {
        let played = match (cast.action(&session.world, step), step) {
            (Some(action), _) => session.step(&action).await,
            (None, Step::Probe(who, probe)) => probe.run(session, cast.0[&who]).await,
            (None, _) => Ok(()),
        };
        played.map_err(|departure| session.tell(departure))?;
    }
    Ok(())
}

impl Cast {
    /// A script that cannot be followed is our own mistake, which `corrections` meets first.
    fn action(&mut self, world: &World, step: Step) -> Option<Action> {
        let call = |who: Who, method: &str, params: &Value| {
            let call =
                Server::from_parts(method, &params.to_string().parse().expect("this is JSON"));
            Action::Call(
                self.0[&who],
                call.expect("the script names a method").expect("the script's params are valid"),
            )
        };
        Some(match step {
            Step::Agents(_) => world.registration(world.agents.len()),
            Step::RegisterAgain => world.registration(0),
            Step::Connect(who) | Step::Open(who) => {
                self.0.insert(who, world.next_connection());
                return matches!(step, Step::Connect(_)).then(|| {
                    Action::Call(
                        world.next_connection(),
                        World::login(&world.agents[who], world.version()),
                    )
                });
            }
            Step::Disconnect(who) => Action::Close(self.0[&who]),
            Step::Claim(who, user) => {
                let token = world.agents.get(who).map_or_else(
                    || "MZAP-0".parse(),
                    |agent| ClaimToken::try_from(&agent.claim_token),
                );
                Action::Claim(AgentsClaimParams::new(token.ok()?, world.made_up(100 + user)))
            }
            Step::Serve(who) => Action::Call(
                self.0[&who],
                World::manifest(world.made_up::<Uuid>(0), PATIENT_MILLIS),
            ),
            Step::ServeHastily(who) => {
                let mut params = crate::moltzap::tree::json(
                    &World::manifest(world.made_up::<Uuid>(1), BRIEF_MILLIS).params(),
                );
                params["manifest"]["hooks"]["task_create"]["timeout_ms"] = PATIENT_MILLIS.into();
                call(who, "apps/register", &params)
            }
            Step::Call(who, method, params) => call(who, method, &filled(world, who, params)),
            Step::Within(who, method, more) => call(
                who,
                method,
                &filled(
                    world,
                    who,
                    &format!(r#"{{"taskId":"$task","conversationId":"$conversation"{more}}}"#),
                ),
            ),
            Step::Crowd(who) => {
                let others = Vec::from_iter(world.agents[1..].iter().map(|agent| agent.agent_id));
                let conversation = json!({ "participants": others[..255] });
                call(
                    who,
                    "task/request",
                    &json!({ "appId": world.made_up::<Uuid>(0), "invitedAgentIds": others, "initialConversation": conversation }),
                )
            }
            Step::Answer(result) => {
                let (id, (to, ..)) = world
                    .callbacks
                    .last_key_value()
                    .expect("the script answers a callback that was made");
                let result = Some(filled(world, 0, result))
                    .filter(|it| !it.is_null())
                    .and_then(|it| it.to_string().parse().ok());
                Action::Answer(*to, *id, result.ok_or_else(|| RpcError::new(1, "Failed")))
            }
            Step::Probe(..) | Step::All(_) | Step::Times(..) => return None,
        })
    }
}

/// The JSON `text`, with each `$name` replaced.
fn filled(world: &World, who: Who, text: &str) -> Value {
    let (known, state) = (&world.known, world.state());
    let made_up = |n| Some(world.made_up::<Uuid>(n).to_string());
    let value = |name: &str| match name {
        "task" => state
            .tasks()
            .max_by_key(|task| task.created_at.unix_millis())
            .map(|task| task.id.to_string()),
        "conversation" => known.conversations.last().map(ToString::to_string),
        "message" => {
            state.messages(*known.conversations.last()?).last().map(|it| it.message.id.to_string())
        }
        "contact" => known.contacts.last().map(|it| it.id.to_string()),
        "lease" => known.leases.last().map(|(_, it)| it.lease_id.to_string()),
        "dispatch" => known.leases.last().map(|(_, it)| it.dispatch_id.to_string()),
        "cursor" => known.cursors.last().map(|(.., cursor)| cursor.clone()),
        "key" => Some(world.agents[who].api_key.expose().clone()),
        "almost" => Some(almost(world.agents[who].api_key.expose())),
        "elsewhere" => {
            state.messages(*known.conversations.first()?).last().map(|it| it.message.id.to_string())
        }
        "long" => Some("long ✓ ".chars().cycle().take(32_768).collect()),
        "name1" => state.agent(world.agents[1].agent_id).map(|card| card.name.to_string()),
        "default" => Some(DEFAULT_APP_ID.to_string()),
        "app" => made_up(0),
        "APP" => made_up(0).map(|id| id.to_uppercase()),
        "hasty" => made_up(1),
        "nothing" => made_up(2),
        _ => match name.strip_prefix('u') {
            Some(user) => made_up(100 + user.parse::<u64>().ok()?),
            None => Some(world.agents[name.parse::<usize>().ok()?].agent_id.to_string()),
        },
    };
    let mut pieces = text.split('$');
    let start = pieces.next().unwrap_or_default().to_owned();
    let text = pieces.fold(start, |text, piece| {
        let (name, rest) = piece.split_at(piece.find('"').unwrap_or(0));
        text + &value(name).expect("the script names something that exists") + rest
    });
    text.parse().expect("the script holds JSON")
}
