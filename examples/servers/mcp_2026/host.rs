//! What each request must say about itself, and the status of each error.

use moltzap_protocol::dsl::*;
use moltzap_protocol::rpc::{InvalidParams, Invocation, MalformedFrame, RequestId, RpcError};
use moltzap_protocol_net::http::{Method, StatusCode, response};
use moltzap_protocol_net::{Admission, Cancel, Connection, Host, HttpRequest, Incoming, Peer};

use super::protocol::*;
use crate::toolbox::Toolbox;

pub type Client = Connection<Protocol, ()>;

#[derive(Default)]
pub struct Mcp {
    pub toolbox: Toolbox,
}

// These members are judged before the method is, so they are read even where it is unknown.
entity! { name = Common, fields = { _meta: Meta, name: Option<JsonValue>, uri: Option<JsonValue>, .. } }
entity! { name = Request<Params>, fields = { params: Params, .. } }
entity! { name = Greeting, fields = { protocol_version: String, .. } }

impl Host<Protocol> for Mcp {
    type State = ();

    async fn accept(&self, request: &HttpRequest) -> Admission {
        match *request.method() {
            Method::POST => Admission::Serve,
            _ => Admission::answer(StatusCode::METHOD_NOT_ALLOWED, "This server takes only POST."),
        }
    }

    fn open(&self, _: &Peer<Protocol>) {}

    async fn authorize(
        &self,
        client: &Client,
        incoming: Incoming<'_, Protocol>,
    ) -> Result<(), RpcError> {
        let Incoming::Call(call) = incoming else { return Ok(()) };
        judge(client, incoming.method(), call.params_text().parse().ok())
    }

    fn malformed(&self, client: &Client, frame: &MalformedFrame, text: &str) -> Option<RpcError> {
        match frame.method()? {
            "initialize" => {
                let greeting = Request::<Greeting>::from_json(text);
                Some(unsupported(greeting.map(|it| it.params.protocol_version).unwrap_or_default()))
            }
            method => {
                judge(client, method, Request::from_json(text).ok().map(|it| it.params)).err()
            }
        }
    }

    fn cancellation(&self, notification: &ClientNotification) -> Option<Cancel> {
        let ClientNotification::Cancelled(cancelled) = notification;
        RequestId::of(&cancelled.request_id).ok().map(Cancel::silently)
    }

    fn respond(&self, _: &Client, response: &mut response::Parts, error: Option<i64>) {
        match error.and_then(|code| code.try_into().ok()) {
            None | Some(RpcError::INTERNAL_ERROR | RpcError::OVERLOADED) => {}
            Some(RpcError::METHOD_NOT_FOUND) => response.status = StatusCode::NOT_FOUND,
            Some(_) => response.status = StatusCode::BAD_REQUEST,
        }
    }
}

fn judge(client: &Client, method: &str, params: Option<Common>) -> Result<(), RpcError> {
    let params =
        params.ok_or_else(|| InvalidParams::at("/_meta", "expected a version and capabilities"))?;
    if let Some(request) = client.http() {
        check_header(request, "MCP-Protocol-Version", Some(&params._meta.version))?;
        check_header(request, "Mcp-Method", Some(method))?;
        match method {
            "tools/call" => {
                check_header(
                    request,
                    "Mcp-Name",
                    params.name.as_ref().and_then(JsonValue::as_str),
                )?;
            }
            "resources/read" => {
                check_header(request, "Mcp-Name", params.uri.as_ref().and_then(JsonValue::as_str))?;
            }
            _ => {}
        }
    }
    match params._meta.version.as_str() {
        VERSION => Ok(()),
        _ => Err(unsupported(params._meta.version)),
    }
}

fn check_header(
    request: &HttpRequest,
    name: &str,
    in_body: Option<&str>,
) -> Result<(), HeaderError> {
    let agrees = request.header(name).zip(in_body).is_some_and(|(value, in_body)| {
        match value.strip_prefix("=?base64?").and_then(|it| it.strip_suffix("?=")) {
            Some(encoded) => {
                encoded.parse::<Base64>().is_ok_and(|bytes| bytes.0 == in_body.as_bytes())
            }
            None => value == in_body,
        }
    });
    agrees.then_some(()).ok_or_else(|| {
        HeaderError::new().with_message(format!("{name} is missing, or differs from the body"))
    })
}

fn unsupported(requested: String) -> RpcError {
    VersionError::new(&VersionErrorData::new(vec![VERSION.into()], requested)).into()
}
