use moltzap_protocol::layers::identity::AgentStatus;
use moltzap_protocol::model::{Access, Config};
use moltzap_protocol_testkit::world::Action;
use serde_json::{Value, json};

use super::story::Story;

#[test]
fn an_agent_registers_and_connects() {
    let mut s = Story::of("");
    assert_eq!([s.register("A"), s.register("A")], ["ok", "NameTaken"]);
    assert_eq!(s.call("A", "task/list", json!({})), "Unauthorized");
    let wrong_key = s.agents["A"].api_key.expose()[..78].to_owned() + "f";
    assert_eq!(
        s.call(
            "A",
            "network/connect",
            json!({ "agentKey": wrong_key, "minProtocol": "1", "maxProtocol": "9999" })
        ),
        "Unauthorized"
    );
    assert_eq!(s.connect("A"), "ok");
    assert_eq!(
        [&s.last["agentId"], &s.last["protocolVersion"], &s.last["policy"]["maxGroupParticipants"]],
        [&json!("A"), &json!("2026.529.0"), &json!(256)]
    );
    assert_eq!(
        (s.call("A", "task/list", json!({})), &s.last),
        ("ok".into(), &json!({ "tasks": [] }))
    );
    assert_eq!((s.world.state().tick().get(), s.world.state().seen_request_ids().len()), (4, 4));
}

#[test]
fn the_version_range_is_checked_before_the_key() {
    let mut s = Story::of("");
    s.register("A");
    assert_eq!(
        (s.connect_within("A", "2026.526.0", "2026.526.0"), &s.last["reason"]),
        ("ProtocolMismatch".into(), &json!("server-above-client-max"))
    );
    assert_eq!(
        (s.connect_within("A", "2026.1001.0", "2026.1001.0"), &s.last["reason"]),
        ("ProtocolMismatch".into(), &json!("server-below-client-min"))
    );
    assert_eq!(s.connect_within("A", "2026.1.0", "2026.529.0-rc.1"), "InvalidParams");
    assert_eq!(s.connect_within("A", "2026.1.0", "2026.1001.0"), "ok");
}

#[test]
fn garbage_gets_an_error_and_never_reaches_the_model() {
    let code = |text: &str| {
        moltzap_protocol::decode_client_inbound(text)
            .unwrap_err()
            .reply()
            .outcome
            .unwrap_err()
            .code()
    };
    assert_eq!(code("not json"), -32700);
    assert_eq!(
        code(r#"{"jsonrpc":"2.0","id":"1","method":"agents/list","params":{},"extra":1}"#),
        -32600
    );
    assert_eq!(
        code(r#"{"jsonrpc":"2.0","id":"1","method":"presence/update","params":{}}"#),
        -32601
    );
    let mut s = Story::of("A B");
    assert_eq!([s.call("A", "agents/list", json!({})), s.listed("agents")], ["ok", "A"]);
}

#[test]
fn a_claim_gives_an_agent_its_owner_at_once() {
    let mut s = Story::of("A");
    assert_eq!(s.call("A", "contacts/list", json!({})), "Unauthorized");
    assert_eq!(
        [s.claim("A", "U1"), s.claim("A", "U1"), s.claim("A", "U2"), s.claim("Z", "U1")],
        ["new", "again", "OwnerMismatch", "ClaimNotFound"]
    );
    assert_eq!(
        (s.call("A", "contacts/list", json!({})), &s.last),
        ("ok".into(), &json!({ "contacts": [] }))
    );
}

#[test]
fn contacts_make_agents_visible() {
    let mut s = Story::of("A B C");
    _ = [s.claim("A", "U1"), s.claim("B", "U2"), s.claim("C", "U2")];
    assert_eq!(
        [s.call("A", "agents/lookupByName", json!({ "names": ["agent-b"] })), s.listed("agents")],
        ["ok", ""]
    );
    assert_eq!(
        [
            s.call("A", "agents/lookup", json!({ "agentIds": ["B", "B", "nobody"] })),
            s.listed("agents")
        ],
        ["ok", "B"]
    );
    assert_eq!(
        s.call("A", "contacts/add", json!({ "contactUserId": "U2" })),
        "ok; B,C<-contact/request"
    );
    assert_eq!(
        s.params["contact/request"],
        json!({ "contact": { "id": "K1", "contactUserId": "U2" } })
    );
    assert_eq!(s.call("A", "contacts/add", json!({ "contactUserId": "U2" })), "Conflict");
    assert_eq!(s.call("A", "contacts/add", json!({ "contactUserId": "U1" })), "Forbidden");
    assert_eq!(
        (s.call("A", "presence/subscribe", json!({ "agentIds": ["B"] })), &s.last),
        ("NotInContacts".into(), &json!({ "agentIds": ["B"] }))
    );
    assert_eq!(s.call("A", "contacts/accept", json!({ "contactId": "K1" })), "Forbidden");
    assert_eq!(
        s.call("B", "contacts/accept", json!({ "contactId": "K1" })),
        "ok; A<-contact/accepted"
    );
    assert_eq!(
        (s.call("C", "contacts/accept", json!({ "contactId": "K1" })), &s.last["contact"]["id"]),
        ("ok".into(), &json!("K1"))
    );
    assert_eq!(s.call("B", "contacts/byId", json!({ "contactId": "K1" })), "NotFound");
    assert_eq!([s.call("A", "agents/list", json!({})), s.listed("agents")], ["ok", "C B A"]);
}

#[test]
fn presence_follows_connections() {
    let mut s = Story::of("A B");
    _ = [s.register("C"), s.claim("A", "U1"), s.claim("B", "U1"), s.claim("C", "U1")];
    for watcher in ["A", "B"] {
        s.call(watcher, "presence/subscribe", json!({ "agentIds": ["C"] }));
        assert_eq!(s.last, json!({ "statuses": [{ "agentId": "C", "status": "offline" }] }));
    }
    assert_eq!(s.connect("C"), "ok; A,B<-presence/changed C online");
    assert_eq!([s.connect("C"), s.connect("C2"), s.disconnect("C2")], ["ok", "ok", ""]);
    assert_eq!(s.disconnect("C"), "A,B<-presence/changed C offline");
    s.call("B", "presence/subscribe", json!({ "agentIds": [] }));
    assert_eq!(s.connect("C"), "ok; A<-presence/changed C online");
}

#[test]
fn two_agents_talk_directly() {
    let mut s = Story::of("A B");
    let request = json!({ "appId": "default", "invitedAgentIds": ["B"], "initialConversation": { "name": "kickoff" } });
    assert_eq!(s.call("A", "task/request", request), "ok; A,B<-task/created; A,B<-…/created V1");
    assert_eq!(
        [
            &s.last["task"]["status"],
            &s.last["task"]["startedAt"],
            &s.last["conversation"]["createdBy"]
        ],
        [&json!("active"), &Value::Null, &json!("A")]
    );
    assert_eq!(
        s.params["task/conversation/created"],
        json!({ "taskId": "T1", "conversationId": "V1", "name": "kickoff", "participants": ["B"] })
    );
    assert_eq!(
        (s.send("A"), &s.last["message"]["parts"][1]["text"]),
        ("ok; B<-messages/received m1".into(), &json!("there"))
    );
    assert_eq!(s.send_with("B", json!({ "replyToId": "m1" })), "ok; A<-messages/received m2");
    assert_eq!([s.call("B", "task/conversation/list", json!({})), s.listed("items")], ["ok", "V1"]);
    assert_eq!(s.last["items"][0]["participants"].as_array().unwrap().len(), 2);
    assert_eq!(
        s.call("A", "task/request", json!({ "appId": "default", "invitedAgentIds": ["B"] })),
        "ok; A,B<-task/created"
    );
    assert_eq!([&s.last["task"]["id"], &s.last["conversation"]], [&json!("T2"), &Value::Null]);

    let mut state = s.world.state().clone();
    assert_eq!(state.pending_events(s.id("B")).len(), 4);
    assert_eq!((state.drain_pending_events().len(), state.pending_events(s.id("B")).len()), (2, 0));
}

#[test]
fn a_groups_messages_stay_in_the_group() {
    let mut s = Story::default_app("A B C");
    _ = [s.register("D"), s.connect("D"), s.request("default", "D"), s.connect("B2")];
    assert_eq!(s.send("B"), "ok; A,B2,C<-messages/received m1");
    assert_eq!([s.send("D"), s.history("D", json!({}))], ["Forbidden", "Forbidden"]);
}

#[test]
fn an_agent_catches_up_after_being_offline() {
    let mut s = Story::default_app("A B");
    s.disconnect("B");
    assert_eq!([(); 5].map(|()| s.send("A")), ["ok"; 5]);
    assert_eq!(s.connect("B"), "ok");
    assert_eq!(
        [s.history("B", json!({ "limit": 3 })), s.history("B", json!({}))],
        ["m3 m4 m5 +", "m1 m2 m3 m4 m5"]
    );
    assert_eq!(s.send("A"), "ok; B<-messages/received m6");
    let fourth = s.world.state().messages(s.id("V1"))[3].sequence;
    assert_eq!(s.history("B", json!({ "sinceSeq": fourth.to_string() })), "m5 m6");
}

#[test]
fn a_task_master_rejects_a_task() {
    let mut s = Story::of("A B M");
    s.serve("M", "X");
    assert_eq!(s.request("X", "A B"), "waits; M<-task/create?");
    assert_eq!(
        s.answer(json!({ "verdict": { "decision": "reject", "reason": "busy" } })),
        "A,B<-task/failed busy; A<-TaskRejected"
    );
    assert_eq!(s.last, json!({ "taskId": "T1", "reason": "busy" }));
    assert_eq!(
        (s.call("B", "task/list", json!({})), &s.last["tasks"][0]["status"]),
        ("ok".into(), &json!("failed"))
    );
}

#[test]
fn every_callback_fails_closed() {
    let mut s = Story::moderated("A B C");
    assert_eq!(
        [s.request("X", "A"), s.wait(199), s.wait(1)],
        ["waits; M<-task/create?", "", "A<-task/failed timeout; A<-TaskRejected"]
    );
    assert_eq!(s.answer(json!({ "verdict": { "decision": "accept" } })), "");
    _ = s.request("X", "A");
    assert_eq!(
        s.answer(json!({ "verdict": "yes" })),
        "A<-task/failed tm_unreachable; A<-TaskRejected"
    );
    _ = s.ask("C");
    assert_eq!(
        s.answer(Value::Null),
        "C<-dispatch/release L1 deny dispatch/authorize error; A,B,C<-…/participants/removed V1 C tm_remove"
    );
    _ = [s.send("A"), s.ask("B")];
    assert_eq!(
        s.disconnect("M"),
        "A<-HookBlocked; B<-dispatch/release L2 deny dispatch/authorize error"
    );
    assert_eq!(s.ask("B"), "ok; B<-dispatch/release L3 hold moderator_unavailable");
    assert_eq!(s.request("X", "A"), "TaskRejected; A<-task/failed tm_unreachable");
}

#[test]
fn nobody_administers_a_task_of_the_default_app() {
    let mut s = Story::default_app("A B");
    s.register("C");
    assert_eq!(
        [s.in_v1("A", "…/archive", json!({})), s.in_v1("A", "…/unarchive", json!({}))],
        ["Forbidden"; 2]
    );
    assert_eq!(s.in_v1("A", "…/participants/remove", json!({ "agentId": "B" })), "Forbidden");
    assert_eq!(s.call("A", "task/close", json!({ "taskId": "T1" })), "Forbidden");
    assert_eq!(
        s.call("A", "task/conversation/create", json!({ "taskId": "T1", "participants": ["C"] })),
        "Forbidden"
    );
    assert_eq!(
        [s.in_v1("A", "…/participants/add", json!({ "agentId": "C" })), s.serve("A", "default")],
        ["Forbidden"; 2]
    );
}

#[test]
fn an_archived_conversation_takes_no_messages() {
    let mut s = Story::moderated("A B");
    assert_eq!(s.in_v1("M", "…/archive", json!({})), "ok; A,B<-…/archived V1");
    let first = s.params["task/conversation/archived"].clone();
    assert_eq!(
        [s.send("B"), s.ask("B")],
        ["ConversationArchived", "ok; B<-dispatch/release L1 deny conversation_archived"]
    );
    assert_eq!(
        (s.in_v1("M", "…/archive", json!({})), &s.params["task/conversation/archived"]),
        ("ok; A,B<-…/archived V1".into(), &first)
    );
    s.call("B", "task/conversation/list", json!({}));
    assert_eq!(s.last["items"][0]["conversation"]["archivedAt"], first["archivedAt"]);
    assert_eq!(s.in_v1("M", "…/unarchive", json!({})), "ok; A,B<-…/unarchived V1");
    assert_eq!(
        [s.send("B"), s.forward("A")],
        ["waits; M<-messages/authorize?", "A<-messages/received m1; B<-ok"]
    );
}

#[test]
fn closing_a_task_archives_its_conversations() {
    let mut s = Story::moderated("A B");
    _ = [s.register("C"), s.connect("C")];
    assert_eq!(
        s.call(
            "M",
            "task/conversation/create",
            json!({ "taskId": "T1", "participants": ["B", "C"] })
        ),
        "ParticipantNotAdmitted"
    );
    assert_eq!(
        (
            s.call("M", "task/addParticipant", json!({ "taskId": "T1", "agentId": "C" })),
            &s.last["participant"]["agentId"]
        ),
        ("ok".into(), &json!("C"))
    );
    assert_eq!(
        s.call(
            "M",
            "task/conversation/create",
            json!({ "taskId": "T1", "participants": ["B", "C"] })
        ),
        "ok; B,C,M<-…/created V2"
    );
    assert_eq!(
        s.call("M", "task/close", json!({ "taskId": "T1" })),
        "ok; A,B<-…/archived V1; B,C,M<-…/archived V2; A,B,C<-task/closed"
    );
    assert_eq!(
        [&s.last["task"]["status"], &s.last["task"]["endedAt"]],
        [&json!("closed"), &s.params["task/conversation/archived"]["archivedAt"]]
    );
    assert_eq!(
        (s.send("B"), &s.last),
        (
            "TaskClosed".into(),
            &json!({ "reason": "TaskClosed", "taskId": "T1", "status": "closed" })
        )
    );
    assert_eq!(s.call("M", "task/close", json!({ "taskId": "T1" })), "Forbidden");
}

#[test]
fn the_last_to_leave_closes_the_task() {
    let mut s = Story::default_app("A B");
    _ = [s.register("C"), s.connect("C")];
    let access =
        |s: &Story| ["A", "B", "C"].map(|agent| s.world.state().access(s.id(agent), s.id("V1")));
    assert_eq!(access(&s), [Some(Access::Owner), Some(Access::Participant), None]);
    let left = ["C", "B", "B", "A"].map(|who| s.call(who, "task/leave", json!({ "taskId": "T1" })));
    assert_eq!(
        left,
        [
            "ok",
            "ok; A,B<-…/participants/removed V1 B task_leave",
            "ok",
            "ok; A<-…/participants/removed V1 A task_leave; A<-task/closed"
        ]
    );
    assert_eq!(access(&s), [Some(Access::Denied), Some(Access::Denied), None]);
}

#[test]
fn the_task_master_chooses_the_audience() {
    let mut s = Story::moderated("A B C");
    assert_eq!([s.send("A"), s.forward("C")][1], "C<-messages/received m1; A<-ok");
    assert_eq!(
        [s.send("A"), s.answer(json!({ "verdict": { "decision": "Block", "reason": "spoiler" } }))]
            [1],
        "A<-HookBlocked"
    );
    assert_eq!(s.last, json!({ "reason": "spoiler", "messageId": "m2" }));
    assert_eq!([s.send("A"), s.forward("B")][1], "B<-messages/received m3; A<-ok");
    assert_eq!([s.send("A"), s.forward("")][1], "A<-ok");
    assert_eq!(["A", "B", "C"].map(|who| s.history(who, json!({}))), ["m1 m2 m3 m4", "m3", "m1"]);
}

#[test]
fn a_silent_task_master_blocks_messages() {
    let mut s = Story::moderated("A B");
    assert_eq!(
        ([s.send("A"), s.wait(200)][1].as_str(), &s.last["reason"]),
        ("A<-HookBlocked", &json!("tm_unreachable"))
    );
    assert_eq!(s.history("B", json!({})), "");
}

#[test]
fn a_grant_is_used_once() {
    let mut s = Story::moderated("A B");
    let with_lease = || json!({ "dispatchLeaseId": "L1" });
    assert_eq!(
        (s.ask("B"), &s.last),
        ("ok; M<-dispatch/authorize?".into(), &json!({ "leaseId": "L1", "dispatchId": "P1" }))
    );
    assert_eq!(
        (s.send_with("B", with_lease()), &s.last),
        (
            "Forbidden".into(),
            &json!({ "reason": "LeaseInvalid", "state": "PENDING", "expected": ["GRANTED"] })
        )
    );
    assert_eq!(
        s.admit(json!({ "decision": "grant", "leaseTimeoutMs": 1000, "leaseId": "nobody" })),
        "B<-dispatch/release L1 grant"
    );
    assert_eq!(
        s.params["dispatch/release"],
        json!({ "dispatchId": "P1", "leaseId": "L1", "verdict": { "decision": "grant", "leaseTimeoutMs": 1000 }, "leaseTimeoutMs": 1000 })
    );
    assert_eq!(
        [s.send_with("B", with_lease()), s.forward("A")],
        [
            "waits; M<-dispatches/consumed L1; M<-messages/authorize?",
            "A<-messages/received m1; B<-ok"
        ]
    );
    assert_eq!(
        (s.send_with("B", with_lease()), &s.last["state"]),
        ("Forbidden".into(), &json!("CONSUMED"))
    );
    assert_eq!(
        [s.wait(2000), s.call("M", "dispatches/get", json!({ "dispatchId": "P1" }))],
        ["", "ok"]
    );
    assert_eq!(
        [&s.last["lease"]["state"], &s.last["lease"]["consumedMessageId"]],
        ["CONSUMED", "m1"]
    );
    assert_eq!(s.call("B", "dispatches/get", json!({ "dispatchId": "P1" })), "Forbidden");
    assert_eq!([s.wait(300_000), s.send_with("B", with_lease())], ["", "NotFound"]);
}

#[test]
fn an_unused_grant_expires() {
    let mut s = Story::moderated("A B");
    _ = [s.call("B", "presence/subscribe", json!({ "agentIds": ["B"] })), s.ask("B")];
    assert_eq!(
        s.admit(json!({ "decision": "grant", "leaseTimeoutMs": 250 })),
        "B<-presence/changed B working; B<-dispatch/release L1 grant"
    );
    assert_eq!(
        [s.wait(249), s.wait(1)],
        ["", "M<-dispatches/expired L1; B<-presence/changed B online"]
    );
    assert_eq!(
        (s.send_with("B", json!({ "dispatchLeaseId": "L1" })), &s.last["state"]),
        ("Forbidden".into(), &json!("EXPIRED"))
    );
    assert_eq!([s.send("B"), s.forward("A")][1], "A<-messages/received m1; B<-ok");
}

#[test]
fn a_deny_evicts_and_a_hold_does_not() {
    let mut s = Story::moderated("A B C D");
    assert_eq!(
        [s.ask("D"), s.admit(json!({ "decision": "hold", "reason": "wait" }))][1],
        "D<-dispatch/release L1 hold wait"
    );
    assert_eq!(
        [s.ask("B"), s.admit(json!({ "decision": "deny", "reason": "over" }))][1],
        "B<-dispatch/release L2 deny over; A,B,C,D<-…/participants/removed V1 B tm_remove"
    );
    assert_eq!(
        [s.ask("C"), s.wait(200)][1],
        "C<-dispatch/release L3 deny timeout; A,C,D<-…/participants/removed V1 C tm_remove"
    );
    assert_eq!(s.send("B"), "Forbidden");
}

#[test]
fn leases_are_independent() {
    let mut s = Story::moderated("A B");
    assert_eq!([s.ask("B"), s.ask("B")], ["ok; M<-dispatch/authorize?"; 2]);
    assert_eq!(
        [(); 2].map(|()| s.admit(json!({ "decision": "grant" }))),
        ["B<-dispatch/release L2 grant", "B<-dispatch/release L1 grant"]
    );
}

#[test]
fn a_requesters_leases_end_when_it_disconnects() {
    let mut s = Story::moderated("A B");
    _ = [s.ask("B"), s.admit(json!({ "decision": "grant" })), s.ask("B")];
    assert_eq!(s.disconnect("B"), "M<-dispatches/expired L1");
    assert_eq!([s.admit(json!({ "decision": "grant" })), s.connect("B")], ["", "ok"]);
    assert_eq!(
        (s.call("M", "dispatches/get", json!({ "dispatchId": "P1" })), &s.last["lease"]["state"]),
        ("ok".into(), &json!("EXPIRED"))
    );
    s.call("M", "dispatches/get", json!({ "dispatchId": "P2" }));
    assert_eq!(
        [&s.last["lease"]["state"], &s.last["lease"]["verdict"]],
        [&json!("ABANDONED"), &Value::Null]
    );
}

#[test]
fn a_refused_send_keeps_the_lease_and_a_blocked_one_spends_it() {
    let mut s = Story::moderated("A B");
    let with_lease = || json!({ "dispatchLeaseId": "L1" });
    _ = [s.ask("B"), s.admit(json!({ "decision": "grant" })), s.in_v1("M", "…/archive", json!({}))];
    assert_eq!(s.send_with("B", with_lease()), "ConversationArchived");
    assert_eq!(
        (s.call("M", "dispatches/get", json!({ "dispatchId": "P1" })), &s.last["lease"]["state"]),
        ("ok".into(), &json!("GRANTED"))
    );
    assert_eq!(
        [s.in_v1("M", "…/unarchive", json!({})), s.disconnect("M")],
        ["ok; A,B<-…/unarchived V1", ""]
    );
    assert_eq!(
        (s.send_with("B", with_lease()), &s.last["reason"]),
        ("HookBlocked".into(), &json!("tm_unreachable"))
    );
    assert_eq!(
        (s.send_with("B", with_lease()), &s.last["state"]),
        ("Forbidden".into(), &json!("CONSUMED"))
    );
}

#[test]
fn an_operator_restricts_who_may_do_what() {
    let mut config = Config::default();
    let users = Story::of("");
    config.contact_policy = Some([(users.id("U1"), users.id("U2"))].into());
    let mut s = Story::on(config, "A B C");
    _ = [s.claim("A", "U1"), s.claim("B", "U2")];
    assert_eq!([s.request("default", "B A"), s.request("default", "A C")], ["NotInContacts"; 2]);
    assert!(s.request("default", "A B").starts_with("ok"));

    s.world.apply(&Action::SetStatus(s.id("A"), AgentStatus::PendingClaim));
    assert_eq!(
        [s.connect("A2"), s.send("A"), s.call("A", "task/list", json!({}))],
        ["ok", "Forbidden", "ok"]
    );
    s.world.apply(&Action::SetStatus(s.id("A"), AgentStatus::Suspended));
    assert_eq!(s.connect("A3"), "Unauthorized");
}
