//! Servers that are each broken in one way, with the check that must catch it.

use serde_json::{Value, json};

use super::proxy::Change::{self, *};
use super::proxy::{Seen, with_method};

pub fn rows<'a>(frame: &'a mut Value, pointer: &str, edit: impl FnOnce(&'a mut Vec<Value>)) {
    frame.pointer_mut(pointer).and_then(Value::as_array_mut).map(edit);
}

fn remove(frame: &mut Value, pointer: &str, key: &str) {
    frame.pointer_mut(pointer).and_then(Value::as_object_mut).map(|members| members.remove(key));
}

fn swap(frame: &mut Value, pointer: &str, from: &str, to: &str) {
    frame.pointer_mut(pointer).filter(|it| **it == from).into_iter().for_each(|it| *it = to.into());
}

/// The error with this code becomes that result.
fn allow(frame: &mut Value, code: i32, result: Value) {
    if frame["error"]["code"] == code {
        *frame = json!({ "jsonrpc": "2.0", "id": frame["id"], "result": result });
    }
}

fn mentions_lease(frames: &[Value], method: &str, send: &Value) -> bool {
    with_method(frames, method)
        .iter()
        .any(|it| it["params"]["leaseId"] == send["params"]["dispatchLeaseId"])
}

fn has_open_callback(seen: &Seen, method: &str) -> bool {
    let is_answered = |call: &Value| {
        seen.here.iter().any(|it| it["id"] == call["id"] && it.get("result").is_some())
    };
    !with_method(seen.here, method).into_iter().all(is_answered)
}

/// Drops each row of a later page whose time is that of a row of an earlier one.
fn skip_ties(reply: &mut Value, params: &Value, seen: &Seen, list: &str, time: &str) {
    let pages = seen
        .here
        .iter()
        .filter_map(|it| it.pointer(list)?.as_array())
        .filter(|rows| rows.len() == 1);
    let times = Vec::from_iter(pages.map(|rows| rows[0].pointer(time)));
    rows(reply, list, |rows| {
        rows.retain(|row| params.get("cursor").is_none() || !times.contains(&row.pointer(time)));
    });
}

#[rustfmt::skip]
pub const BROKEN: &[(&str, &str, Change)] = &[
    ("frames-malformed", "calls garbage an invalid request", Recode(-32700, -32600)),
    ("frames-spelling", "refuses an integer with an exponent", Misread("1e1", "\"1e1\"")),
    ("frames-request-ids", "takes an empty id for none", Lose(|it, _| it["id"] == "")),
    ("frames-near-misses", "ignores the params of a ping", Read(|it, _| if it["method"] == "network/ping" { it["params"] = json!({}) })),
    ("frames-valid-calls", "refuses to look up unknown agents", Reply("agents/lookup", |it, _, _| if it["result"]["agents"] == json!([]) {
        *it = json!({ "jsonrpc": "2.0", "id": it["id"], "error": { "code": -32002, "message": "Not found" } });
    })),
    ("frames-request-errors", "calls an unknown method an invalid request", Recode(-32601, -32600)),
    ("frames-empty-params", "refuses null params", Misread(r#""params":null"#, r#""params":0"#)),
    ("frames-ambiguous", "lets the last duplicate key win", Misread(r#""limit":1,"limit""#, r#""limit""#)),
    ("frames-error-messages", "leaves one message empty", Edit(|it, _| if it["error"]["code"] == -32005 { it["error"]["message"] = "".into() })),
    ("frames-oversize", "swallows a frame that is too large", Swallow(16 << 20)),
    ("frames-request-ids", "adds a member to a ping's result", Edit(|it, _| if it["id"] == "again" { it["result"]["up"] = true.into() })),
    ("paging-ties", "has a cursor that holds only a time", Reply("task/list", |it, params, seen| skip_ties(it, params, seen, "/result/tasks", "/createdAt"))),
    ("paging-conversation-ties", "has such a cursor for conversations", Reply("task/conversation/list", |it, params, seen| skip_ties(it, params, seen, "/result/items", "/conversation/createdAt"))),
    ("presence-overlap", "says working again for a second lease", Follow(|it, seen| {
        let presence = with_method(seen.here, "presence/changed").pop().filter(|it| it["params"]["status"] == "working");
        let grants = seen.anywhere.iter().filter(|it| it["result"]["admission"]["decision"] == "grant").count();
        presence.filter(|_| grants > 1 && it.get("result").is_some()).cloned()
    })),
    ("announced-once", "announces an archive again when the task closes", Follow(|it, seen| {
        with_method(seen.here, "task/conversation/archived").pop().filter(|_| it["method"] == "task/closed").cloned()
    })),
    ("id-spelling", "refuses an id that is a URN", Misread("urn:uuid:", "urn:")),

    ("version-range", "checks the key before the range", Read(|it, _| if it["params"]["agentKey"] == "wrong" { it["params"]["minProtocol"] = "1".into() })),
    ("login", "lists tasks before a login", Reply("task/list", |it, _, _| allow(it, -32000, json!({ "tasks": [] })))),
    ("login", "checks only the start of a key", Read(|it, seen| if let Some(Value::String(key)) = it.pointer_mut("/params/agentKey") {
        *key = seen.posted.split('"').find(|known| key.len() > 30 && known.get(..30) == key.get(..30)).unwrap_or(key).to_owned();
    })),
    ("routes", "fails on a bad body", Status(400, 500)),
    ("name-taken", "fails on a name that is taken", Status(409, 500)),
    ("claim", "hides that an agent has another owner", Status(403, 401)),
    ("contacts", "does not announce an acceptance", Lose(|it, _| it["method"] == "contact/accepted")),
    ("presence-broadcast", "does not announce a disconnect", Lose(|it, _| it["params"]["status"] == "offline")),
    ("presence-real-changes", "adds a subscription to the last", Read(|it, seen| for earlier in with_method(seen.here, "presence/subscribe") {
        rows(it, "/params/agentIds", |ids| ids.extend(earlier["params"]["agentIds"].as_array().into_iter().flatten().cloned()));
    })),
    ("presence-working", "knows no working agents", Lose(|it, _| it["params"]["status"] == "working")),
    ("presence-working", "tells of an expiry before the grant", Edit(|it, seen| if it["method"] == "presence/changed" && seen.anywhere.iter().any(|it| it["result"]["admission"]["leaseTimeoutMs"] == 20) {
        it["params"]["status"] = if it["params"]["status"] == "online" { "working" } else { "online" }.into();
    })),

    ("delivery", "delivers twice", Double("messages/received")),
    ("delivery", "trims a text", Read(|it, _| if let Some(Value::String(text)) = it.pointer_mut("/params/parts/0/text") { *text = text.trim().into() })),
    ("delivery", "has a clock that runs backwards", Edit(|it, _| for pointer in ["/result/message/createdAt", "/params/message/createdAt"] {
        if let Some(Value::String(time)) = it.pointer_mut(pointer) { time.replace_range(..4, "1999") }
    })),
    ("delivery-in-full", "drops the tenth part", Read(|it, _| rows(it, "/params/parts", |parts| parts.truncate(9)))),
    ("reply-elsewhere", "does not check a reply's target", Read(|it, _| remove(it, "/params", "replyToId"))),
    ("paging-default", "has pages of 20", Read(|it, _| if it["method"] == "messages/list" && it["params"]["limit"].is_null() { it["params"]["limit"] = 20.into() })),
    ("isolation", "delivers to outsiders", Leak("messages/received")),
    ("history", "lists the newest message first", Reply("messages/list", |it, _, _| rows(it, "/result/messages", |rows| rows.reverse()))),
    ("idempotence", "lists a task only once", Reply("task/list", |it, _, seen| if with_method(seen.here, "task/list").len() > 1 { rows(it, "/result/tasks", Vec::clear) })),
    ("paging", "skips the row at a cursor", Reply("agents/list", |it, params, _| if params.get("cursor").is_some() {
        rows(it, "/result/agents", |rows| drop(rows.drain(..rows.len().min(1))));
    })),
    ("paging-conversations", "loses the cursor", Reply("task/conversation/list", |it, _, _| remove(it, "/result", "nextCursor"))),

    ("task-create", "does not announce a task", Lose(|it, _| it["method"] == "task/created")),
    ("task-reject", "drops the reason", Edit(|it, _| if it["method"] == "task/failed" { remove(it, "/params", "reason") })),
    ("task-authority", "lets anyone archive", Reply("task/conversation/archive", |it, _, _| allow(it, -32001, json!({})))),
    ("task-close", "checks the archive before the task", Recode(-32020, -32022)),
    ("task-leave", "blames the task master for a leave", Edit(|it, _| swap(it, "/params/reason", "task_leave", "tm_remove"))),
    ("conversation-archive", "reopens in silence", Lose(|it, _| it["method"] == "task/conversation/unarchived")),
    ("conversation-members", "has no code for a stranger", Recode(-32023, -32001)),
    ("verdict-audience", "takes a block for a forward to nobody", Misread(r#""decision":"Block","reason":"spoiler""#, r#""decision":"Forward","recipients":[]"#)),
    ("verdict-timeout", "holds a lease on silence", Edit(|it, _| swap(it, "/params/verdict/decision", "deny", "hold"))),
    ("callbacks-unnamed", "asks only about the hooks that are named", Lose(|it, seen| {
        it["method"] == "messages/authorize" && with_method(seen.here, "apps/register").iter().all(|it| it["params"]["manifest"]["hooks"].is_null())
    })),
    ("lease-context", "drops the clock", Read(|it, _| remove(it, "/params", "clock"))),

    ("lease-used-once", "lets a lease be spent twice", Read(|it, seen| if mentions_lease(seen.anywhere, "dispatches/consumed", it) { remove(it, "/params", "dispatchLeaseId") })),
    ("lease-expiry", "expires a lease in silence", Lose(|it, _| it["method"] == "dispatches/expired")),
    ("lease-spent-does-not-expire", "expires a spent lease", Follow(|it, _| (it["method"] == "dispatches/consumed").then(|| {
        let [lease, dispatch, conversation, time] = ["leaseId", "dispatchId", "conversationId", "consumedAt"].map(|key| &it["params"][key]);
        json!({ "jsonrpc": "2.0", "method": "dispatches/expired", "params": { "leaseId": lease, "dispatchId": dispatch, "conversationId": conversation, "expiredAt": time } })
    }))),
    ("lease-deny-and-hold", "takes a hold for a denial", Read(|it, _| swap(it, "/result/admission/decision", "hold", "deny"))),
    ("lease-independence", "asks about one lease at a time", Lose(|it, seen| it["method"] == "dispatch/authorize" && has_open_callback(seen, "dispatch/authorize"))),
    ("lease-disconnect", "expires what it should abandon", Edit(|it, _| swap(it, "/result/lease/state", "ABANDONED", "EXPIRED"))),
    ("lease-reader", "has another code for a stranger's lease", Reply("dispatches/get", |it, _, _| if it.get("error").is_some() { it["error"]["code"] = (-32002).into() })),
    ("lease-kept-or-spent", "spends a lease on a refused send", Edit(|it, seen| if seen.anywhere.iter().any(|it| it["error"]["code"] == -32022) {
        swap(it, "/result/lease/state", "GRANTED", "CONSUMED");
    })),

    ("members-at-the-verdict", "delivers only to connections that saw the conversation begin", Lose(|it, seen| {
        it["method"] == "messages/received" && with_method(seen.here, "task/conversation/created").is_empty()
    })),
    ("listed-twice", "announces a task twice", Double("task/created")),
    ("bad-initial-conversation", "ignores the first conversation's members", Read(|it, _| remove(it, "/params/initialConversation", "participants"))),
    ("no-internal-errors", "fails on an unknown agent", Recode(-32002, -32603)),
    ("lease-of-another", "does not check whose lease it is", Read(|it, seen| if !mentions_lease(seen.here, "dispatch/release", it) { remove(it, "/params", "dispatchLeaseId") })),
    ("app-takeover", "gives an app to whoever asks", Reply("apps/register", |it, params, _| allow(it, -32001, json!({ "appId": params["manifest"]["appId"] })))),
    ("leave-after-the-end", "closes a task again", Follow(|it, seen| {
        let has_left = with_method(seen.here, "task/leave").iter().any(|leave| leave["id"] == it["id"]);
        with_method(seen.here, "task/closed").pop().filter(|_| has_left).cloned()
    })),
    ("full-conversation", "admits a 257th member", Edit(|it, _| allow(it, -32007, json!({})))),
    ("caller-gone", "drops the message of a sender that has gone", Lose(|it, seen| {
        it["method"] == "messages/received" && seen.anywhere.iter().skip_while(|it| it["method"] != "messages/authorize").any(Value::is_null)
    })),

    ("model-equivalence", "forgets a conversation's name", FORGETS_A_NAME),
];

/// No named check gives a name to a conversation that a task master creates.
pub const FORGETS_A_NAME: Change = Read(|it, _| {
    if it["method"] == "task/conversation/create"
        && it["params"]["name"]
            .as_str()
            .is_some_and(|name| (1..=100).contains(&name.chars().count()))
    {
        remove(it, "/params", "name");
    }
});
