//! The two hottest frames as plain serde derives, which check no constraints.

use serde::{Deserialize, Serialize};
use uuid::Uuid;

#[derive(Serialize, Deserialize)]
pub struct Request<P> {
    jsonrpc: String,
    id: String,
    method: String,
    params: P,
}

#[derive(Serialize, Deserialize)]
pub struct Notification<P> {
    jsonrpc: String,
    method: String,
    params: P,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Send {
    task_id: Uuid,
    conversation_id: Uuid,
    parts: Vec<Part>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reply_to_id: Option<Uuid>,
    #[serde(skip_serializing_if = "Option::is_none")]
    dispatch_lease_id: Option<Uuid>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Received {
    task_id: Uuid,
    message: Message,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Message {
    id: Uuid,
    conversation_id: Uuid,
    sender_id: Uuid,
    #[serde(skip_serializing_if = "Option::is_none")]
    reply_to_id: Option<Uuid>,
    parts: Vec<Part>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tagged_entities: Option<Vec<Uuid>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    patched_by: Option<String>,
    created_at: String,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
enum Part {
    Text {
        text: String,
    },
    Image {
        url: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        alt_text: Option<String>,
    },
    File {
        url: String,
        name: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        mime_type: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        size: Option<u64>,
    },
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum Frame {
    Send(Request<Send>),
    Received(Notification<Received>),
}
