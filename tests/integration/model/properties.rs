//! What holds of every generated sequence.

use std::cell::RefCell;
use std::collections::BTreeSet;

use moltzap_protocol::catalog::{AnyError, Notification, Server};
use moltzap_protocol::layers::app::LeaseState;
use moltzap_protocol::layers::task::*;
use moltzap_protocol::model::*;
use moltzap_protocol::rpc::{Catalog, Errors, Request, RpcError};
use moltzap_protocol_testkit::world::{Action, Played, Told, World, moves};
use serde_json::{Value, json};

use crate::support::for_all;

struct Step<'a> {
    before: &'a ReferenceState,
    action: &'a Action,
    played: &'a Played,
    world: &'a World,
}

impl Step<'_> {
    fn call(&self) -> Option<(ConnectionId, &Server, &Status)> {
        match (self.action, &self.played.told) {
            (Action::Call(from, call), Told::Status(status)) => Some((*from, call, status)),
            _ => None,
        }
    }
}

fn for_all_steps(sequences: u32, check: impl Fn(&Step<'_>)) {
    for_all(sequences, moves(0..200), |moves| {
        let mut world = World::default();
        for choice in &moves {
            let (before, action) = (world.state().clone(), world.plan(choice));
            let played = world.apply(&action);
            check(&Step { before: &before, action: &action, played: &played, world: &world });
        }
    });
}

#[test]
fn the_sequences_reach_every_success_every_error_and_every_notification() {
    let (reached, waiting) =
        (RefCell::new(BTreeSet::new()), RefCell::new(std::collections::BTreeMap::new()));
    let note = |call: &Server, status: &Status| match status {
        Status::Ok(_) => _ = reached.borrow_mut().insert(call.method().to_owned()),
        Status::Err(error) => {
            let error = error.as_wire();
            let is_declared = call.info().errors.iter().any(|it| error.is(it.code));
            assert!(
                is_declared || error.is(RpcError::METHOD_NOT_FOUND),
                "{} fails with {error}",
                call.method()
            );
            assert!(!error.message().is_empty());
            reached.borrow_mut().insert(error.code().to_string());
        }
        Status::Suspended => {}
    };
    for_all_steps(120, |step| {
        if let Some((_, call, status)) = step.call() {
            note(call, status);
            waiting.borrow_mut().insert(step.world.state().tick(), call.clone());
        }
        for event in &step.played.effects.events {
            match &event.sent {
                Sent::Notification(it) => _ = reached.borrow_mut().insert(it.method().to_owned()),
                Sent::Reply { tick, status, .. } => note(&waiting.borrow()[tick], status),
                Sent::Callback(..) => {}
            }
        }
    });
    let unserved = ["agents/register", "agents/claim", "agents/invite", "invites/createAgent"];
    let methods = [Server::INFO, Notification::INFO]
        .into_iter()
        .flat_map(|it| it.methods())
        .map(|it| it.name);
    let wanted = methods
        .filter(|it| !unserved.contains(it))
        .map(str::to_owned)
        .chain(AnyError::DECLARED.iter().map(|it| it.code.to_string()));
    assert_eq!(
        Vec::from_iter(wanted.filter(|it| !reached.borrow().contains(it))),
        Vec::<String>::new()
    );
}

#[test]
fn the_same_inputs_give_the_same_outputs() {
    for_all(20, moves(100), |moves| {
        let run = || {
            let mut world = World::default();
            (
                Vec::from_iter(moves.iter().map(|it| world.apply(&world.plan(it)))),
                world.state().clone(),
            )
        };
        assert!(run() == run());
    });
}

#[test]
fn a_call_is_one_tick_is_denied_where_the_table_says_and_if_idempotent_can_be_repeated() {
    for_all_steps(60, |step| {
        assert_eq!(
            step.world.state().tick().get() - step.before.tick().get(),
            i64::from(step.call().is_some())
        );
        let Some((from, call, status)) = step.call() else { return };
        let agent =
            step.before.connections().find(|(id, _)| *id == from).and_then(|(_, agent)| agent);
        let agent = agent.unwrap_or(moltzap_protocol::wire::Uuid::nil().into());
        assert!(
            authorization_outcome(step.before, call, agent) == Authorization::Allow
                || matches!(status, Status::Err(_))
        );
        if is_idempotent(call.method()) {
            let request = Request { id: "again".into(), call: call.clone() };
            let (_, again) =
                apply_call(step.world.state().clone(), from, request, Given::nth(u64::MAX, 0));
            assert_eq!((&again.status, again.effects.events.len()), (status, 0));
        }
    });
}

#[test]
fn history_only_grows_and_what_has_ended_stays_ended() {
    for_all_steps(60, |step| {
        let after = step.world.state();
        for (_, conversation) in step.before.conversations() {
            let (old, new) =
                (step.before.messages(conversation.id), after.messages(conversation.id));
            assert!(old.len() <= new.len() && new.is_sorted_by(|a, b| a.sequence < b.sequence));
            assert!(old.iter().zip(new).all(|(old, new)| old.message == new.message
                && (old.decision == TmDecision::Pending || old.decision == new.decision)));
        }
        let is_final =
            |task: &&Task| matches!(task.status, TaskStatus::Failed | TaskStatus::Closed);
        assert!(
            step.before.tasks().filter(is_final).all(|task| after.tasks().any(|it| it == task))
        );
        for lease in step.before.leases() {
            let has_ended = !matches!(
                lease.state,
                LeaseState::Pending | LeaseState::Granted | LeaseState::Hold
            );
            assert!(
                !has_ended || after.leases().all(|it| it.lease_id != lease.lease_id || it == lease)
            );
        }
    });
}

#[test]
fn only_a_granted_lease_is_spent_and_then_it_is_gone() {
    for_all_steps(60, |step| {
        let Some((_, Server::MessagesSend(params), _)) = step.call() else { return };
        let Some(id) = params.dispatch_lease_id else { return };
        let states = [step.before, step.world.state()]
            .map(|it| it.leases().find(|lease| lease.lease_id == id).map(|lease| lease.state));
        let is_stored = step.world.state().messages(params.conversation_id).len()
            > step.before.messages(params.conversation_id).len();
        assert_eq!(is_stored, states == [Some(LeaseState::Granted), Some(LeaseState::Consumed)]);
    });
}

#[test]
fn nobody_sees_a_message_outside_their_conversation_and_its_verdict() {
    for_all_steps(60, |step| {
        let state = step.world.state();
        let may_see = |agent, message: &Message| {
            let stored = state
                .messages(message.conversation_id)
                .iter()
                .find(|it| it.message == *message)
                .unwrap();
            let is_named = matches!(&stored.decision, TmDecision::Forward { recipients } if recipients.contains(&agent));
            state.members(message.conversation_id).any(|it| it == agent)
                && (is_named || message.sender_id == agent)
        };
        for event in &step.played.effects.events {
            if let Sent::Notification(notification) = &event.sent
                && let Notification::MessagesReceived(params) = &**notification
            {
                assert!(may_see(event.agent, &params.message));
            }
        }
        if let Some((from, Server::MessagesList(params), status)) = step.call()
            && let Some(Ok(page)) = status.of::<MessagesList>()
        {
            let agent = state.connections().find(|(id, _)| *id == from).unwrap().1.unwrap();
            let is_master = state
                .task_master(&state.tasks().find(|it| it.id == params.task_id).unwrap().app_id)
                == Some(from);
            assert!(page.messages.iter().all(|it| it.conversation_id == params.conversation_id
                && (is_master || may_see(agent, it))));
        }
    });
}

#[test]
fn paging_visits_each_row_once() {
    for_all(40, (moves(150), 1..4), |(moves, limit)| {
        let mut world = World::default();
        moves.iter().for_each(|it| drop(world.apply(&world.plan(it))));
        let lists = [
            ("agents/list", "agents"),
            ("contacts/list", "contacts"),
            ("task/list", "tasks"),
            ("task/conversation/list", "items"),
        ];
        for (from, _) in Vec::from_iter(world.state().connections()) {
            for (method, key) in lists {
                let mut page = |params: Value| {
                    let call = Server::from_parts(method, &params.to_string().parse().unwrap())
                        .unwrap()
                        .unwrap();
                    let Told::Status(Status::Ok(answer)) =
                        world.apply(&Action::Call(from, call)).told
                    else {
                        return None;
                    };
                    answer.to_raw().as_str().parse::<Value>().ok()
                };
                let Some(whole) = page(json!({ "limit": 200 })) else { continue };
                let (mut rows, mut params) = (Vec::new(), Some(json!({ "limit": limit })));
                while let Some(next) = params.take().and_then(&mut page) {
                    assert!(
                        rows.is_empty() || next[key] != json!([]),
                        "a cursor led to an empty page"
                    );
                    rows.extend(next[key].as_array().unwrap().clone());
                    params = next
                        .get("nextCursor")
                        .map(|cursor| json!({ "limit": limit, "cursor": cursor }));
                }
                assert_eq!(json!(rows), whole[key]);
            }
        }
    });
}

#[test]
fn ids_that_are_not_fresh_and_a_wild_clock_harm_nothing() {
    for_all(10, moves(80), |moves| {
        let mut world = World::default();
        for choice in &moves {
            let action = world.plan(choice);
            if let Action::Call(from, call) = &action {
                let mut state = world.state().clone();
                let taken = state.tasks().next().map_or_else(Default::default, |task| *task.id);
                for now in [i64::MAX, i64::MIN] {
                    state.call(
                        *from,
                        Request { id: "".into(), call: call.clone() },
                        Given { now, ids: [taken; 2] },
                    );
                }
                assert!(world.state().tasks().all(|old| {
                    state.tasks().any(|it| it.id == old.id && it.created_at == old.created_at)
                }));
            }
            world.apply(&action);
        }
    });
}

/// Builds a copy of the crate that has one more line.
#[test]
#[ignore = "takes long, so only CI runs it"]
fn a_new_method_stops_the_build_in_the_model_and_nowhere_else() {
    use std::path::Path;
    fn copy(from: &Path, to: &Path) {
        std::fs::create_dir_all(to).unwrap();
        for entry in std::fs::read_dir(from).unwrap().map(Result::unwrap) {
            let target = to.join(entry.file_name());
            if entry.path().is_dir() {
                copy(&entry.path(), &target);
            } else {
                _ = std::fs::copy(entry.path(), target).unwrap();
            }
        }
    }
    let (root, scratch) =
        (Path::new(env!("CARGO_MANIFEST_DIR")).join(".."), Path::new(env!("CARGO_TARGET_TMPDIR")));
    let edit = |file: &str, edit: &dyn Fn(&str) -> String| {
        std::fs::write(
            scratch.join("grown").join(file),
            edit(&std::fs::read_to_string(root.join(file)).unwrap()),
        )
        .unwrap();
    };
    _ = std::fs::remove_dir_all(scratch.join("grown"));
    ["protocol", "protocol-macros", "protocol-pattern"]
        .iter()
        .for_each(|it| copy(&root.join(it), &scratch.join("grown").join(it)));
    edit("Cargo.lock", &str::to_owned);
    edit("Cargo.toml", &|text| {
        text.lines()
            .filter(|it| !it.starts_with("    \"") || *it == "    \"protocol\",")
            .map(|it| format!("{it}\n"))
            .collect()
    });
    let line =
        r#"declare! { rpc! { layer = task, method = "messages/edit", params = {}, result = {} }"#;
    edit("protocol/src/layers/task/messages.rs", &|text| text.replace("declare! {", line));

    let mut check = std::process::Command::new(env!("CARGO"));
    check
        .args(["check", "--offline", "--message-format=short", "--target-dir"])
        .arg(scratch.join("../tests/trybuild"));
    let output =
        String::from_utf8(check.current_dir(scratch.join("grown")).output().unwrap().stderr)
            .unwrap()
            .replace('\\', "/");
    let errors: Vec<_> = output.lines().filter(|line| line.contains("error[")).collect();
    assert!(
        matches!(errors[..], [only] if only.contains("moltzap/model/call.rs") && only.contains("MessagesEdit")),
        "{output}"
    );
}
