//! What a URL says about how to reach a server.

use std::path::PathBuf;

use base64::prelude::{BASE64_STANDARD, Engine};
use http::header::HeaderValue;
use http::uri::{Authority, PathAndQuery, Uri};
use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};

use crate::error::ConnectError;

/// What a browser would escape in a path or a query, besides all that is not ASCII.
const ESCAPED: &AsciiSet =
    &CONTROLS.add(b' ').add(b'"').add(b'<').add(b'>').add(b'`').add(b'{').add(b'}');

pub(super) enum Address {
    WebSocket(Site),
    Http(Site),
    Tcp(Site),
    Unix(PathBuf),
}

#[derive(Clone)]
pub(super) struct Site {
    pub(super) is_secure: bool,
    /// The host and perhaps the port, without any user.
    pub(super) authority: Authority,
    pub(super) path: PathAndQuery,
    /// The user and the password, as the value of `Authorization`.
    pub(super) credentials: Option<HeaderValue>,
}

impl Address {
    /// No error quotes the URL, since any part of it may be a secret.
    pub(super) fn parse(url: &str) -> Result<Self, ConnectError> {
        if let Some(path) = url.strip_prefix("unix:") {
            return Ok(Self::Unix(path.strip_prefix("//").unwrap_or(path).into()));
        }
        let unusable = || {
            let advice = "it needs the scheme http, https, ws, wss or tcp, a host and perhaps a port, as in ws://127.0.0.1:8080/ws, or else is unix:PATH";
            ConnectError::Url(advice.into())
        };
        let uri: Uri =
            utf8_percent_encode(url.trim(), ESCAPED).to_string().parse().map_err(|_| unusable())?;
        let scheme = uri.scheme_str().unwrap_or_default().to_ascii_lowercase();
        let site = Site::of(&uri, matches!(&*scheme, "https" | "wss")).ok_or_else(unusable)?;
        let needs = |feature| {
            let advice = format!("{scheme}:// needs the feature {feature} of moltzap-protocol-net");
            Err(ConnectError::Url(advice))
        };
        match &*scheme {
            _ if site.is_secure && !cfg!(feature = "rustls") => needs("`ring` or `rustls`"),
            "http" | "https" if !cfg!(feature = "http-client") => needs("`http-client`"),
            "http" | "https" => Ok(Self::Http(site)),
            "ws" | "wss" => Ok(Self::WebSocket(site)),
            "tcp" if site.authority.port().is_some() => Ok(Self::Tcp(site)),
            _ => Err(unusable()),
        }
    }
}

impl Site {
    fn of(uri: &Uri, is_secure: bool) -> Option<Self> {
        let whole = uri.authority()?.as_str();
        let (user, host) =
            whole.rsplit_once('@').map_or((None, whole), |(user, host)| (Some(user), host));
        let authority: Authority = host.parse().ok()?;
        // `Authority` takes a port that is no number, and then says that there is none.
        if authority.host().is_empty() || authority.port().is_none() && host != authority.host() {
            return None;
        }
        let query = uri.query().map(|query| format!("?{query}")).unwrap_or_default();
        let path = format!("{}{query}", uri.path()).parse().ok()?;
        Some(Self { is_secure, authority, path, credentials: user.and_then(basic_credentials) })
    }

    /// The host as a resolver takes it, and the port.
    pub(super) fn socket(&self) -> (&str, u16) {
        let usual = if self.is_secure { 443 } else { 80 };
        (self.authority.host().trim_matches(['[', ']']), self.authority.port_u16().unwrap_or(usual))
    }
}

fn basic_credentials(user: &str) -> Option<HeaderValue> {
    let mut decoded = Vec::from_iter(percent_decode_str(user));
    decoded.extend((!user.contains(':')).then_some(b':'));
    let mut value =
        HeaderValue::try_from(format!("Basic {}", BASE64_STANDARD.encode(decoded))).ok()?;
    value.set_sensitive(true);
    Some(value)
}
