//! The named checks.

use super::check::{Check, Procedure};
use super::frames::Probe as P;
use super::script::Step::{self, *};
use super::script::corrections;
use super::who::Who;

/// Each of our checks, in the order of a run.
pub fn checks() -> Vec<Check> {
    let scripted = SCRIPTS.iter().enumerate().map(|(index, &(name, about, steps))| Check {
        name,
        about,
        corrections: corrections(steps),
        procedure: Procedure::Script(index),
    });
    let generated = Check {
        name: "model-equivalence",
        about: "Generated sequences get the results, errors and notifications that the model predicts",
        corrections: Vec::new(),
        procedure: Procedure::GeneratedSequences,
    };
    scripted.chain([generated]).collect()
}

pub(super) fn steps_of_script(index: usize) -> &'static [Step] {
    let (_, _, steps) = SCRIPTS[index];
    steps
}

const A: Who = 0;
const B: Who = 1;
const C: Who = 2;
/// The task master, where there is one.
const M: Who = 3;

const ONE: Step = All(&[Agents(1), Connect(A)]);
const FOUR: Step = All(&[Agents(4), Connect(A), Connect(B), Connect(C), Connect(M)]);
const ONE_OWNER: Step = All(&[Claim(A, 0), Claim(B, 0), Claim(C, 0)]);

const REQUEST_DEFAULT: Step = Call(
    A,
    "task/request",
    r#"{"appId":"$default","invitedAgentIds":["$1","$2"],"initialConversation":{"name":"kickoff"}}"#,
);
const REQUEST: Step = Call(
    A,
    "task/request",
    r#"{"appId":"$app","invitedAgentIds":["$1","$2"],"initialConversation":{}}"#,
);
const ACCEPT: Step = Answer(r#"{"verdict":{"decision":"accept"}}"#);
/// A, B and C in one conversation of the default app.
const GROUP: Step = All(&[FOUR, REQUEST_DEFAULT]);
/// The same, of an app that M serves.
const MODERATED: Step = All(&[FOUR, Serve(M), REQUEST, ACCEPT]);
const HASTY: Step = All(&[
    FOUR,
    ServeHastily(M),
    Call(
        A,
        "task/request",
        r#"{"appId":"$hasty","invitedAgentIds":["$1"],"initialConversation":{}}"#,
    ),
    ACCEPT,
]);

const FORWARD_TO_A: Step = Answer(r#"{"verdict":{"decision":"Forward","recipients":["$0"]}}"#);
const FORWARD_TO_C: Step = Answer(r#"{"verdict":{"decision":"Forward","recipients":["$2"]}}"#);
const GRANT: Step = Answer(r#"{"admission":{"decision":"grant"}}"#);
const SEND_WITH_LEASE: Step = Within(
    B,
    "messages/send",
    r#","parts":[{"type":"text","text":"Hi"}],"dispatchLeaseId":"$lease""#,
);
const GET_LEASE: Step = Call(M, "dispatches/get", r#"{"dispatchId":"$dispatch"}"#);
const ARCHIVE: Step = Within(M, "task/conversation/archive", "");
const UNARCHIVE: Step = Within(M, "task/conversation/unarchive", "");
const REMOVE_C: Step = Within(M, "task/conversation/participants/remove", r#","agentId":"$2""#);
const ADD_C: Step = Within(M, "task/conversation/participants/add", r#","agentId":"$2""#);
const CLOSE: Step = Call(M, "task/close", r#"{"taskId":"$task"}"#);

const fn send(who: Who) -> Step {
    Within(who, "messages/send", r#","parts":[{"type":"text","text":"Hi"}]"#)
}

const fn history(who: Who) -> Step {
    Within(who, "messages/list", "")
}

const fn ask(who: Who) -> Step {
    Call(
        who,
        "dispatch/request",
        r#"{"conversationId":"$conversation","messageId":"$nothing","senderAgentId":"$0"}"#,
    )
}

const fn leave(who: Who) -> Step {
    Call(who, "task/leave", r#"{"taskId":"$task"}"#)
}

const fn watch_c(who: Who) -> Step {
    Call(who, "presence/subscribe", r#"{"agentIds":["$2"]}"#)
}

const fn list(who: Who, method: &'static str) -> Step {
    Call(who, method, "{}")
}

const fn connect_with(params: &'static str) -> Step {
    Call(A, "network/connect", params)
}

#[rustfmt::skip]
const SCRIPTS: &[(&str, &str, &[Step])] = &[
    ("frames-malformed", "Garbage gets an error with a null id, and never closes the connection", &[ONE, Probe(A, P::Malformed), list(A, "agents/list")]),
    ("frames-spelling", "Key order, escapes, binary messages and integer spellings make no difference", &[ONE, Probe(A, P::Spellings)]),
    ("frames-request-ids", "Each request gets one reply with its own id, and a stray response gets none", &[ONE, Probe(A, P::RequestIds)]),
    ("frames-near-misses", "Params with one fault are refused, for every method", &[ONE, Probe(A, P::NearMisses)]),
    ("frames-valid-calls", "Generated valid calls of every method are answered as the model answers", &[ONE, Probe(A, P::ValidCalls)]),
    ("frames-request-errors", "An unknown method or bad params get their own codes, before a login too", &[Agents(1), Open(A), Probe(A, P::RequestErrors)]),
    ("frames-empty-params", "Absent or null params are an empty object", &[ONE, Probe(A, P::EmptyParams)]),
    ("frames-ambiguous", "Duplicate keys, deep nesting, unsafe integers and odd times are refused", &[ONE, Probe(A, P::Ambiguous)]),
    ("frames-error-messages", "An error has a message", &[ONE, Probe(A, P::ErrorMessages)]),
    ("frames-oversize", "Too large a frame is answered or ends its connection, and harms no other", &[ONE, Probe(A, P::Oversize), list(A, "agents/list")]),
    ("id-spelling", "An app id in upper case is the same id", &[FOUR, Call(M, "apps/register", r#"{"manifest":{"appId":"$APP","name":""}}"#), Serve(A), Probe(A, P::IdSpellings)]),

    ("version-range", "The range is checked before the key, its upper end first", &[Agents(1), Open(A),
        connect_with(r#"{"agentKey":"$key","minProtocol":"x","maxProtocol":"2026.526.0"}"#),
        connect_with(r#"{"agentKey":"wrong","minProtocol":"2026.1001.0","maxProtocol":"2026.1001.0"}"#),
        connect_with(r#"{"agentKey":"$key","minProtocol":"2026.1.0","maxProtocol":"2026.529.0-rc.1"}"#),
        connect_with(r#"{"agentKey":"$key","minProtocol":"2026.1.0","maxProtocol":"2026.1001"}"#)]),
    ("login", "Nothing works before a login, a wrong key is refused, and a second login changes nothing", &[Agents(1), Open(A),
        list(A, "task/list"), list(A, "invites/createAgent"),
        connect_with(r#"{"agentKey":"$almost","minProtocol":"1","maxProtocol":"9999"}"#),
        connect_with(r#"{"agentKey":"wrong","minProtocol":"1","maxProtocol":"9999"}"#),
        connect_with(r#"{"agentKey":"$key","minProtocol":"1","maxProtocol":"9999"}"#),
        connect_with(r#"{"agentKey":"wrong","minProtocol":"1","maxProtocol":"9999"}"#),
        list(A, "task/list"), list(A, "invites/createAgent")]),
    ("name-taken", "A name can be registered once", &[Agents(1), RegisterAgain]),
    ("routes", "The HTTP routes refuse a bad body, and a wrong secret if there is one", &[Open(A), Probe(A, P::Routes)]),
    ("claim", "A claim holds for good, and at once", &[ONE, list(A, "contacts/list"), Claim(A, 0), Claim(A, 0), Claim(A, 1), Claim(B, 0), list(A, "contacts/list")]),
    ("contacts", "An accepted contact makes agents visible", &[FOUR, Claim(A, 0), Claim(B, 1), Claim(C, 1),
        Call(A, "agents/lookupByName", r#"{"names":["$name1"]}"#), Call(A, "agents/lookup", r#"{"agentIds":["$1","$nothing","$2"]}"#),
        Call(A, "contacts/add", r#"{"contactUserId":"$u1","relationship":"friend"}"#), Call(A, "contacts/add", r#"{"contactUserId":"$u1"}"#),
        Call(A, "contacts/add", r#"{"contactUserId":"$u0"}"#), watch_c(A),
        Call(A, "contacts/accept", r#"{"contactId":"$contact"}"#), Call(B, "contacts/accept", r#"{"contactId":"$contact"}"#),
        Call(C, "contacts/accept", r#"{"contactId":"$contact"}"#), Call(B, "contacts/byId", r#"{"contactId":"$contact"}"#),
        list(B, "contacts/list"), list(A, "agents/list"), Call(A, "agents/lookupByName", r#"{"names":["$name1"]}"#)]),

    ("presence-broadcast", "Every watcher hears of each connect and disconnect", &[Agents(3), ONE_OWNER, Connect(A), Connect(B), watch_c(A), watch_c(B), Connect(C), Disconnect(C), Connect(C)]),
    ("presence-real-changes", "A second login or connection changes nothing, and a new list replaces the old", &[FOUR, ONE_OWNER, watch_c(A),
        Call(C, "network/connect", r#"{"agentKey":"$key","minProtocol":"1","maxProtocol":"9999"}"#), Connect(C), Disconnect(C),
        Call(A, "presence/subscribe", r#"{"agentIds":["$1"]}"#), Disconnect(B)]),
    ("presence-working", "An agent with a granted lease is working", &[MODERATED, ONE_OWNER, Call(A, "presence/subscribe", r#"{"agentIds":["$1"]}"#),
        ask(B), GRANT, SEND_WITH_LEASE, ask(B), Answer(r#"{"admission":{"decision":"grant","leaseTimeoutMs":20}}"#)]),
    ("presence-overlap", "An agent is working from its first granted lease until its last one ends, on any of its connections", &[MODERATED, ONE_OWNER,
        Call(A, "presence/subscribe", r#"{"agentIds":["$1"]}"#), ask(B), GRANT, ask(B), GRANT, SEND_WITH_LEASE, Connect(B), ask(B), GRANT,
        ask(B), Answer(r#"{"admission":{"decision":"grant","leaseTimeoutMs":20}}"#), Disconnect(B)]),
    ("announced-once", "A second cause of a state does not announce it again", &[MODERATED, ADD_C, UNARCHIVE,
        ask(C), REMOVE_C, Answer(r#"{"admission":{"decision":"deny"}}"#), leave(C), leave(B), Within(M, "task/conversation/participants/remove", r#","agentId":"$1""#),
        ARCHIVE, CLOSE]),

    ("delivery", "A message reaches each other connection of each member once, unchanged", &[GROUP, Connect(A),
        Within(A, "messages/send", r#","parts":[{"type":"text","text":" \"é\"\n😀\u2028 "},{"type":"file","url":"https://example.com/a%20b","name":"a","size":1}]"#),
        Within(B, "messages/send", r#","parts":[{"type":"text","text":"Re"}],"replyToId":"$message""#), list(B, "task/conversation/list")]),
    ("delivery-in-full", "The most parts and the longest text arrive whole, and are kept whole", &[GROUP,
        Within(A, "messages/send", r#","parts":[{"type":"text","text":"$long"},{"type":"image","url":"https://example.com/a.png","altText":"A"},
            {"type":"file","url":"data:,a","name":"a","mimeType":"text/plain"},{"type":"text","text":"4"},{"type":"text","text":"5"},{"type":"text","text":"6"},
            {"type":"text","text":"7"},{"type":"text","text":"8"},{"type":"image","url":"a:b"},{"type":"text","text":"10"}]"#), history(B)]),
    ("reply-elsewhere", "A message of another conversation cannot be replied to", &[GROUP, send(A), REQUEST_DEFAULT,
        Within(B, "messages/send", r#","parts":[{"type":"text","text":"Re"}],"replyToId":"$elsewhere""#)]),
    ("isolation", "An outsider can neither send, nor read, nor hear", &[GROUP, send(M), history(M), send(A)]),
    ("history", "An agent that was offline reads the newest messages, oldest first", &[GROUP, Disconnect(B), send(A), send(A), send(A), Connect(B), Within(B, "messages/list", r#","limit":2"#), history(B), send(A)]),
    ("idempotence", "A list that is asked for twice is the same", &[GROUP, list(A, "task/list"), list(A, "task/list"), list(A, "agents/list"), list(A, "agents/list")]),
    ("paging", "Pages have each row once, newest first", &[FOUR, ONE_OWNER, REQUEST_DEFAULT, REQUEST_DEFAULT, REQUEST_DEFAULT,
        Call(A, "task/list", r#"{"limit":2}"#), Call(A, "task/list", r#"{"limit":1,"cursor":"$cursor"}"#),
        Call(A, "agents/list", r#"{"limit":1}"#), Call(A, "agents/list", r#"{"cursor":"$cursor"}"#), Call(A, "task/list", r#"{"cursor":"not a cursor"}"#)]),
    ("paging-ties", "Pages skip no row that was made in the same millisecond as another", &[ONE, Probe(A, P::TiedRows)]),
    ("paging-conversation-ties", "Nor do they skip such a conversation", &[ONE, Probe(A, P::TiedConversations)]),
    ("paging-default", "A page has 50 rows unless the caller says otherwise", &[ONE,
        Times(51, &Call(A, "task/request", r#"{"appId":"$default","invitedAgentIds":[],"initialConversation":{}}"#)), Times(51, &send(A)),
        list(A, "task/list"), list(A, "task/conversation/list"), history(A)]),
    ("paging-conversations", "Conversations are paged by their last activity", &[GROUP, REQUEST_DEFAULT, send(A), REQUEST_DEFAULT,
        Call(A, "task/conversation/list", r#"{"limit":2}"#), Call(A, "task/conversation/list", r#"{"cursor":"$cursor"}"#),
        Call(A, "task/list", r#"{"limit":1}"#), Call(A, "task/conversation/list", r#"{"cursor":"$cursor"}"#)]),

    ("task-create", "An accepted task is active and announced, with no conversation unless one is asked for", &[FOUR, Serve(M),
        Call(A, "task/request", r#"{"appId":"$app","invitedAgentIds":["$1"]}"#), list(B, "task/list"), ACCEPT, REQUEST, ACCEPT]),
    ("task-reject", "A task that is rejected, or whose app fails or is absent, has failed", &[FOUR, REQUEST, Serve(M), REQUEST,
        Answer(r#"{"verdict":{"decision":"reject","reason":"busy"}}"#), REQUEST, Answer("null"), REQUEST, Disconnect(M), list(B, "task/list")]),
    ("task-authority", "Only the connection that serves the app administers a task", &[MODERATED, Within(A, "task/conversation/archive", ""),
        Call(A, "task/conversation/create", r#"{"taskId":"$task","participants":["$3"]}"#), Within(A, "task/conversation/participants/add", r#","agentId":"$3""#),
        Within(A, "task/conversation/participants/remove", r#","agentId":"$1""#), Call(A, "task/close", r#"{"taskId":"$task"}"#), Connect(M), CLOSE, REQUEST_DEFAULT, ARCHIVE]),
    ("task-close", "Closing archives the conversations, and a later send finds the task closed", &[MODERATED,
        Call(M, "task/conversation/create", r#"{"taskId":"$task","participants":["$1"]}"#), CLOSE, send(B), CLOSE, history(B)]),
    ("task-leave", "Leaving twice is leaving once, and the last to leave closes the task", &[GROUP, leave(M), leave(B), leave(B), leave(C), leave(A)]),
    ("conversation-archive", "An archived conversation takes no messages and grants no leases", &[MODERATED, ARCHIVE, send(B), ask(B), ARCHIVE, list(B, "task/conversation/list"), UNARCHIVE, send(B), FORWARD_TO_A]),
    ("conversation-members", "Only a participant can be made a member", &[MODERATED, REMOVE_C, REMOVE_C, send(C),
        Call(M, "task/removeParticipant", r#"{"taskId":"$task","agentId":"$2"}"#), ADD_C, Call(M, "task/addParticipant", r#"{"taskId":"$task","agentId":"$2"}"#), ADD_C]),
    ("verdict-audience", "The task master chooses who gets and who lists a message", &[MODERATED, send(A), FORWARD_TO_C,
        send(A), Answer(r#"{"verdict":{"decision":"Block","reason":"spoiler"}}"#), history(A), history(B), history(C)]),
    ("verdict-timeout", "Silence blocks a message and denies a lease", &[HASTY, send(A), history(B), ask(B), send(B)]),
    ("callbacks-unnamed", "A task master is asked even about hooks that its manifest does not name", &[FOUR,
        Call(M, "apps/register", r#"{"manifest":{"appId":"$app","name":"Bare"}}"#), REQUEST, ACCEPT, send(A), FORWARD_TO_C, ask(B), GRANT]),

    ("lease-used-once", "A grant is released, and spent by one send", &[MODERATED, ask(B), SEND_WITH_LEASE,
        Answer(r#"{"admission":{"decision":"grant","leaseTimeoutMs":600000}}"#), SEND_WITH_LEASE, FORWARD_TO_A, SEND_WITH_LEASE, GET_LEASE]),
    ("lease-context", "All that a request for a lease says reaches the task master", &[MODERATED, send(A), FORWARD_TO_C,
        Call(C, "dispatch/request", r#"{"conversationId":"$conversation","messageId":"$message","senderAgentId":"$0","attempt":2,
            "parts":[{"type":"text","text":"Hi"}],"receivedAt":"2026-05-29T10:00:00Z","clock":{"domainId":"d","epoch":1,"vector":{"a":2}},
            "pending":[{"messageId":"$message","conversationId":"$conversation","senderAgentId":"$0","createdAt":"2026-05-29T09:00:00Z","receivedAt":"2026-05-29T10:00:00Z"}]}"#)]),
    ("lease-expiry", "An unused grant expires", &[MODERATED, ask(B), Answer(r#"{"admission":{"decision":"grant","leaseTimeoutMs":20}}"#), SEND_WITH_LEASE, GET_LEASE]),
    ("lease-spent-does-not-expire", "A spent grant does not", &[MODERATED, Probe(B, P::SpentLease(M))]),
    ("lease-deny-and-hold", "A deny evicts, and a hold does not", &[MODERATED, ask(C), Answer(r#"{"admission":{"decision":"hold","reason":"wait"}}"#),
        ask(B), Answer(r#"{"admission":{"decision":"deny","reason":"over"}}"#), send(B)]),
    ("lease-independence", "No lease waits for another", &[MODERATED, ask(B), ask(B), GRANT, GRANT]),
    ("lease-disconnect", "A disconnect expires a grant, and abandons a pending lease", &[MODERATED, ask(B), GRANT, ask(B), Disconnect(B), GRANT, Connect(B), GET_LEASE]),
    ("lease-reader", "Only the task master reads a lease", &[MODERATED, ask(B), GET_LEASE, Call(B, "dispatches/get", r#"{"dispatchId":"$dispatch"}"#), Call(M, "dispatches/get", r#"{"dispatchId":"$nothing"}"#)]),
    ("lease-kept-or-spent", "A refused send keeps the lease, and a blocked one spends it", &[MODERATED, ask(B), GRANT, ARCHIVE, SEND_WITH_LEASE, GET_LEASE, UNARCHIVE, Disconnect(M), SEND_WITH_LEASE, SEND_WITH_LEASE]),

    ("members-at-the-verdict", "A message goes to those who are members when it is forwarded", &[MODERATED, send(A), REMOVE_C, FORWARD_TO_C, Connect(C), ADD_C, send(A), FORWARD_TO_C, history(C)]),
    ("listed-twice", "An agent that is listed twice is notified once", &[FOUR, Call(A, "task/request", r#"{"appId":"$default","invitedAgentIds":["$1","$0","$1"],"initialConversation":{}}"#)]),
    ("bad-initial-conversation", "A bad initial conversation creates nothing", &[FOUR,
        Call(A, "task/request", r#"{"appId":"$default","invitedAgentIds":["$1"],"initialConversation":{"participants":["$2"]}}"#), list(A, "task/list")]),
    ("no-internal-errors", "An unknown agent, a bad sinceSeq and a late verdict have errors of their own", &[MODERATED,
        Call(M, "task/addParticipant", r#"{"taskId":"$task","agentId":"$nothing"}"#), Within(A, "messages/list", r#","sinceSeq":"x""#),
        Within(A, "messages/list", r#","sinceSeq":"99999999999999999999999""#), REQUEST, CLOSE, ACCEPT]),
    ("lease-of-another", "A lease is for a member, and for that agent and conversation alone", &[GROUP, ask(M), ask(A), SEND_WITH_LEASE, ask(B), REQUEST_DEFAULT, SEND_WITH_LEASE]),
    ("app-takeover", "Another agent cannot take an app over", &[FOUR, Serve(M), Serve(A), Disconnect(M), Serve(A), Connect(M), Serve(M)]),
    ("leave-after-the-end", "Leaving a task that has ended does not end it again", &[MODERATED, CLOSE, leave(A), leave(B), leave(C)]),
    ("full-conversation", "A conversation has no 257th member", &[Agents(257), Connect(A), Serve(A), Crowd(A), ACCEPT, Within(A, "task/conversation/participants/add", r#","agentId":"$256""#)]),
    ("caller-gone", "A message is settled though its sender has gone", &[MODERATED, send(A), Disconnect(A), FORWARD_TO_C]),
];
