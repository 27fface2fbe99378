//! The HTTP routes: from a request to one of the model's inputs, and from its answer to a status.

use std::net::SocketAddr;

use axum::Router;
use axum::body::Bytes;
use axum::extract::rejection::BytesRejection;
use axum::extract::{DefaultBodyLimit, Request, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodRouter, get, post};
use moltzap_protocol::layers::identity::UserId;
use moltzap_protocol::model::{Admitted, Credentials, Refusal};
use moltzap_protocol::wire::{Invalid, JsonObject, RawJson, Wire};
use moltzap_protocol_net::Origins;
use moltzap_protocol_net::moltzap::{CLAIM_PATH, REGISTER_PATH};
use serde_json::{Value, json};

use super::hub::{Hub, given};

pub(crate) const ADMIN_PATH: &str = "/api/v1/admin/register-agent";
const LARGEST_BODY: usize = 1 << 16;

type Shared = State<(Hub, SocketAddr)>;
type Body = Result<Bytes, BytesRejection>;

pub(super) fn router(
    websocket: MethodRouter<(Hub, SocketAddr)>,
    hub: Hub,
    address: SocketAddr,
    origins: Origins,
) -> Router {
    // A page can post a form to any address, so the plain routes need the check too.
    let check_origin = move |request: Request| {
        let refusal =
            origins.check(request.headers()).map_err(|it| Answer::error(StatusCode::FORBIDDEN, it));
        std::future::ready(refusal.map(|()| request))
    };
    Router::new()
        .route("/ws", websocket)
        .route("/health", get(health))
        .route(REGISTER_PATH, post(register))
        .route(CLAIM_PATH, post(claim))
        .route(ADMIN_PATH, post(register_as_admin))
        .fallback(not_found)
        .method_not_allowed_fallback(not_found)
        .layer(DefaultBodyLimit::max(LARGEST_BODY))
        .layer(axum::middleware::map_request(check_origin))
        .with_state((hub, address))
}

async fn not_found() -> Answer {
    Refusal::NoAdministrator.into()
}

async fn health(State((hub, _)): Shared) -> Answer {
    Answer(
        StatusCode::OK,
        json!({ "status": "ok", "connections": hub.quietly(|state| state.connections().len()) }),
    )
}

async fn register(
    State((hub, address)): Shared,
    headers: HeaderMap,
    body: Body,
) -> Result<Answer, Answer> {
    let (params, credentials) = (parse(body)?, credentials(&headers, address)?);
    Ok(hub.quietly(|state| state.register(params, credentials, given()))?.into())
}

async fn claim(State((hub, _)): Shared, body: Body) -> Result<Answer, Answer> {
    let params = parse(body)?;
    Ok(hub.quietly(|state| state.claim(&params))?.into())
}

async fn register_as_admin(
    State((hub, address)): Shared,
    headers: HeaderMap,
    body: Body,
) -> Result<Answer, Answer> {
    hub.quietly(|state| state.config().registration_secret.as_ref().map(drop))
        .ok_or(Refusal::NoAdministrator)?;
    let mut members: JsonObject = parse(body)?;
    let owner = members.remove("ownerUserId").map(|owner| RawJson::of(&owner).parse::<UserId>());
    let owner = owner.transpose().map_err(|fault| fault.under("ownerUserId"))?;
    let (params, credentials) = (RawJson::of(&members).parse()?, credentials(&headers, address)?);
    let Answer(status, all) =
        hub.quietly(|state| state.register_as_admin(params, owner, credentials, given()))?.into();
    Ok(Answer(status, json!({ "agentId": all["agentId"], "apiKey": all["apiKey"] })))
}

fn parse<T: Wire>(body: Body) -> Result<T, Answer> {
    let body =
        body.map_err(|rejection| Answer::error(rejection.status(), rejection.body_text()))?;
    Ok(T::from_json(std::str::from_utf8(&body).map_err(|_| Invalid::new("UTF-8", "other bytes"))?)?)
}

fn credentials(headers: &HeaderMap, address: SocketAddr) -> Result<Credentials, Answer> {
    let mut random = [0; 48];
    getrandom::fill(&mut random)
        .map_err(|error| Answer::error(StatusCode::INTERNAL_SERVER_ERROR, error))?;
    let host = headers
        .get(header::HOST)
        .and_then(|host| host.to_str().ok())
        .map_or_else(|| address.to_string(), str::to_owned);
    Ok(Credentials::new(random, format!("http://{host}{CLAIM_PATH}").parse()?))
}

pub(crate) struct Answer(pub(crate) StatusCode, pub(crate) Value);

impl Answer {
    fn error(status: StatusCode, cause: impl ToString) -> Self {
        Self(status, json!({ "error": cause.to_string() }))
    }
}

impl<T: Wire> From<Admitted<T>> for Answer {
    fn from(Admitted { result, is_new, .. }: Admitted<T>) -> Self {
        Self(
            if is_new { StatusCode::CREATED } else { StatusCode::OK },
            crate::moltzap::tree::json(&RawJson::of(&result)),
        )
    }
}

impl From<Invalid> for Answer {
    fn from(fault: Invalid) -> Self {
        Self::error(StatusCode::BAD_REQUEST, fault)
    }
}

impl From<Refusal> for Answer {
    fn from(refusal: Refusal) -> Self {
        let (status, code) = match refusal {
            Refusal::BadInvite => (StatusCode::FORBIDDEN, None),
            Refusal::NoAdministrator => (StatusCode::NOT_FOUND, None),
            Refusal::NameTaken => (StatusCode::CONFLICT, Some("REGISTRATION_CONFLICT")),
            Refusal::ClaimNotFound => (StatusCode::UNAUTHORIZED, Some("CLAIM_NOT_FOUND")),
            Refusal::OwnerMismatch => (StatusCode::FORBIDDEN, Some("CLAIM_OWNER_MISMATCH")),
            _ => (StatusCode::INTERNAL_SERVER_ERROR, None),
        };
        let mut answer = Self::error(status, refusal);
        if let Some(code) = code {
            answer.1["code"] = code.into();
        }
        answer
    }
}

impl IntoResponse for Answer {
    fn into_response(self) -> Response {
        (self.0, [(header::CONTENT_TYPE, "application/json")], self.1.to_string()).into_response()
    }
}
