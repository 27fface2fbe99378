//! Where we differ from upstream. Those about frames are among the decoding tests.

use moltzap_protocol::model::{Config, Correction};
use moltzap_protocol::rpc::Limits;
use serde_json::json;

use super::story::Story;

#[track_caller]
fn decided_by(story: &Story, correction: Correction) {
    assert!(story.corrections.contains(&correction), "{:?}", story.corrections);
}

#[test]
fn messages_go_to_those_who_are_members_at_the_verdict() {
    let mut s = Story::moderated("A B");
    _ = [
        s.register("C"),
        s.connect("C"),
        s.call("M", "task/addParticipant", json!({ "taskId": "T1", "agentId": "C" })),
        s.send("A"),
    ];
    assert_eq!(
        s.in_v1("M", "…/participants/add", json!({ "agentId": "C" })),
        "ok; A,B,C<-…/participants/added V1 C"
    );
    s.in_v1("M", "…/participants/remove", json!({ "agentId": "B" }));
    assert_eq!(s.forward("B C"), "C<-messages/received m1; A<-ok");
    decided_by(&s, Correction::CurrentMembers);
    s.in_v1("M", "…/participants/add", json!({ "agentId": "B" }));
    assert_eq!([s.history("B", json!({})), s.history("C", json!({}))], ["", "m1"]);
}

#[test]
fn an_agent_that_is_listed_twice_is_notified_once() {
    let mut s = Story::of("A B");
    assert_eq!(s.request("default", "A B A B"), "ok; A,B<-task/created; A,B<-…/created V1");
    decided_by(&s, Correction::NotifyOnce);
    assert_eq!(s.params["task/conversation/created"]["participants"], json!(["B", "A", "B"]));
}

#[test]
fn a_bad_initial_conversation_creates_nothing() {
    let mut s = Story::of("A B C");
    for (members, error) in [
        (json!(["nobody"]), "NotFound"),
        (json!(vec!["C"; 256]), "ConversationFull"),
        (json!(["C"]), "ParticipantNotAdmitted"),
    ] {
        let params = json!({ "appId": "default", "invitedAgentIds": ["B"], "initialConversation": { "participants": members } });
        assert_eq!(s.call("A", "task/request", params), error);
        decided_by(&s, Correction::ConversationCheckedFirst);
    }
    assert_eq!(s.world.state().tasks().count(), 0);
}

#[test]
fn what_would_be_a_storage_error_has_an_error_of_its_own() {
    let mut s = Story::moderated("A B");
    assert_eq!(
        s.call("M", "task/addParticipant", json!({ "taskId": "T1", "agentId": "nobody" })),
        "NotFound"
    );
    assert_eq!(
        ["", "-1", "1.0", &"9".repeat(40)].map(|it| s.history("A", json!({ "sinceSeq": it }))),
        ["InvalidParams", "InvalidParams", "InvalidParams", ""]
    );
    for (task, verdict) in [("T2", "accept"), ("T3", "reject")] {
        _ = [s.request("X", "A B"), s.call("M", "task/close", json!({ "taskId": task }))];
        assert_eq!(s.answer(json!({ "verdict": { "decision": verdict } })), "A<-TaskClosed");
        decided_by(&s, Correction::TypedErrors);
    }
}

#[test]
fn a_lease_is_bound_to_its_agent_and_its_conversation() {
    let mut s = Story::default_app("A B");
    _ = [s.register("C"), s.connect("C"), s.request("default", "B A"), s.ask("B")];
    assert_eq!(s.ask("C"), "Forbidden");
    assert_eq!(
        s.call(
            "B",
            "dispatch/request",
            json!({ "conversationId": "nobody", "messageId": "nobody", "senderAgentId": "A" })
        ),
        "NotFound"
    );
    assert_eq!(s.send_with("A", json!({ "dispatchLeaseId": "L1" })), "NotFound");
    let elsewhere = json!({ "taskId": "T2", "conversationId": "V2", "dispatchLeaseId": "L1", "parts": [{ "type": "text", "text": "Hi" }] });
    assert_eq!(s.call("B", "messages/send", elsewhere), "NotFound");
    decided_by(&s, Correction::BoundLeases);
    assert_eq!(s.send_with("B", json!({ "dispatchLeaseId": "L1" })), "ok; A<-messages/received m1");
}

#[test]
fn conversations_are_paged_by_the_key_that_they_are_sorted_by() {
    let mut s = Story::default_app("A B");
    _ = [s.request("default", "A B"), s.request("default", "A B"), s.send("A")];
    assert_eq!(
        [s.call("A", "task/conversation/list", json!({ "limit": 2 })), s.listed("items")],
        ["ok", "V1 V3"]
    );
    assert_eq!(
        [
            s.call(
                "A",
                "task/conversation/list",
                json!({ "cursor": s.last["nextCursor"].clone() })
            ),
            s.listed("items")
        ],
        ["ok", "V2"]
    );
    s.call("A", "task/list", json!({ "limit": 1 }));
    assert_eq!(
        s.call("A", "task/conversation/list", json!({ "cursor": s.last["nextCursor"].clone() })),
        "InvalidParams"
    );
    decided_by(&s, Correction::ConversationPaging);
}

#[test]
fn an_app_belongs_to_its_first_agent_in_any_spelling() {
    let mut s = Story::of("A M");
    let shouted = format!("URN:UUID:{}", s.id::<String>("X").to_uppercase());
    assert_eq!((s.serve("M", &shouted), &s.last), ("ok".into(), &json!({ "appId": "X" })));
    assert_eq!(
        [s.serve("M", "X"), s.disconnect("M"), s.serve("A", "X")],
        ["Forbidden", "", "Forbidden"]
    );
    decided_by(&s, Correction::AppOwnership);
    assert_eq!(
        [s.connect("M"), s.serve("M", "X"), s.serve("M", "chess"), s.serve("A", "Chess")],
        ["ok"; 4]
    );
}

#[test]
fn a_task_that_has_ended_stays_as_it_is() {
    let mut s = Story::moderated("A");
    _ = [s.call("M", "task/close", json!({ "taskId": "T1" })), s.request("Y", "A")];
    let before: Vec<_> = s.world.state().tasks().cloned().collect();
    assert_eq!(
        s.call("A", "task/leave", json!({ "taskId": "T1" })),
        "ok; A<-…/participants/removed V1 A task_leave"
    );
    assert_eq!(s.call("A", "task/leave", json!({ "taskId": "T2" })), "ok");
    decided_by(&s, Correction::FinalStates);
    assert!(s.world.state().tasks().eq(&before));
}

#[test]
fn a_conversation_has_no_257th_member() {
    let mut s = Story::moderated("A");
    let outcomes = Vec::from_iter((0..256).map(|n| {
        let agent = format!("N{n}");
        _ = [
            s.register(&agent),
            s.call("M", "task/addParticipant", json!({ "taskId": "T1", "agentId": agent })),
        ];
        s.in_v1("M", "…/participants/add", json!({ "agentId": agent }))
    }));
    assert!(outcomes[254].starts_with("ok") && outcomes[255] == "ConversationFull");
    decided_by(&s, Correction::MemberLimit);
    assert!(s.in_v1("M", "…/participants/add", json!({ "agentId": "A" })).starts_with("ok"));
}

#[test]
fn a_call_is_settled_even_if_its_caller_has_gone() {
    let mut s = Story::moderated("A B");
    assert_eq!([s.send("A"), s.disconnect("A"), s.forward("B")][2], "B<-messages/received m1");
    decided_by(&s, Correction::CallsOutliveCallers);
}

#[test]
fn a_page_of_history_that_would_not_fit_loses_its_oldest_messages() {
    let page = |max_bytes| {
        let mut config = Config::default();
        config.limits = Limits::new().with_max_bytes(max_bytes);
        let mut s = Story::on(config, "A");
        _ = [s.request("default", "A"), s.send("A"), s.send("A"), s.send("A")];
        let message = &s.world.state().messages(s.id("V1"))[0].message;
        (serde_json::to_string(message).unwrap().len(), s.history("A", json!({})))
    };
    let exact = r#"{"jsonrpc":"2.0","id":"rpc-7","result":{"messages":[,,],"hasMore":false}}"#
        .len()
        + 3 * page(9999).0;
    assert_eq!([page(exact).1, page(exact - 1).1], ["m1 m2 m3", "m2 m3 +"]);
}

#[test]
fn params_that_could_not_be_passed_on_are_refused_and_hide_no_history() {
    let mut config = Config::default();
    config.limits = Limits::new().with_max_bytes(20_000);
    let mut s = Story::on(config, "A B");
    s.request("default", "A B");
    let mut send = |length| {
        let parts = json!([{ "type": "text", "text": "a".repeat(length) }]);
        let params = json!({ "taskId": "T1", "conversationId": "V1", "parts": parts });
        s.call("A", "messages/send", params)
    };
    assert!(send(15_000).starts_with("ok"));
    assert_eq!(send(19_700), "InvalidParams");
    assert_eq!(s.history("B", json!({})), "m1");
}
