//! Which web pages may reach a server.
//!
//! A browser lets any page open a WebSocket to any address, a developer's own machine included, and
//! only says which page it was in the header `Origin`. The header `Host` proves nothing, since a
//! page's owner can point their own name at that address.

use std::net::IpAddr;

use http::header::{HeaderMap, ORIGIN};
use http::uri::Uri;

/// The sites whose pages may connect. Pages on loopback always may, as may any program that is not
/// a browser and so sends no `Origin`.
///
/// ```
/// let mut origins = moltzap_protocol_net::Origins::default();
/// origins.allow("https://app.example")?;
/// # Ok::<(), moltzap_protocol_net::InvalidOrigin>(())
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Origins {
    listed: Vec<Site>,
    allows_any: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
struct Site {
    scheme: String,
    host: String,
    port: Option<u16>,
}

/// The text is not an origin.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error(
    "{0:?} is not an origin; write a scheme, a host and perhaps a port, as in https://app.example, or * for every site"
)]
pub struct InvalidOrigin(String);

/// A request came from a page of a site that is not listed. Its text is the body of the 403.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error(
    "Pages of this origin may not use this server. To let them, list the origin with `Server::allow_origin`, or with `--allow-origin` on the command line."
)]
#[doc(hidden)]
#[non_exhaustive]
pub struct ForeignOrigin;

impl Origins {
    /// Lets in the pages of `origin`, such as `https://app.example`. `*` lets in every page.
    pub fn allow(&mut self, origin: &str) -> Result<(), InvalidOrigin> {
        if origin == "*" {
            self.allows_any = true;
        } else {
            self.listed.push(Site::parse(origin).ok_or_else(|| InvalidOrigin(origin.to_owned()))?);
        }
        Ok(())
    }

    /// Checks the `Origin` of a request.
    #[doc(hidden)]
    pub fn check(&self, headers: &HeaderMap) -> Result<(), ForeignOrigin> {
        let mut sites =
            headers.get_all(ORIGIN).iter().map(|value| Site::parse(value.to_str().ok()?));
        let is_allowed = |site: Site| site.is_loopback() || self.listed.contains(&site);
        if self.allows_any || sites.all(|site| site.is_some_and(is_allowed)) {
            Ok(())
        } else {
            Err(ForeignOrigin)
        }
    }
}

impl Site {
    /// The origin `null`, which a sandboxed page of any site has, is none.
    fn parse(origin: &str) -> Option<Self> {
        let uri: Uri = origin.to_ascii_lowercase().parse().ok()?;
        let (scheme, authority) = (uri.scheme_str()?, uri.authority()?);
        let (host, port) = (authority.host(), authority.port_u16());
        let plain_authority = port.map_or_else(|| host.to_owned(), |port| format!("{host}:{port}"));
        let is_bare =
            *authority == *plain_authority && uri.path_and_query().is_none_or(|it| it == "/");
        let port = port.filter(|port| !matches!((scheme, port), ("http", 80) | ("https", 443)));
        (is_bare && !host.contains('*')).then(|| Self {
            scheme: scheme.to_owned(),
            host: host.to_owned(),
            port,
        })
    }

    fn is_loopback(&self) -> bool {
        let address = self.host.trim_matches(['[', ']']).parse::<IpAddr>();
        self.host == "localhost"
            || self.host.ends_with(".localhost")
            || address.is_ok_and(|address| address.to_canonical().is_loopback())
    }
}
