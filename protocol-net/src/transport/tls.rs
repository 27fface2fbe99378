//! The TLS settings of a client that was given none.

use std::io;
use std::sync::{Arc, OnceLock};

use tokio_rustls::rustls::crypto::CryptoProvider;
use tokio_rustls::rustls::{ClientConfig, RootCertStore};

/// It trusts what the system does, or the certificates that `SSL_CERT_FILE` or `SSL_CERT_DIR` name.
pub(super) fn default_config() -> io::Result<Arc<ClientConfig>> {
    static ROOTS: OnceLock<Arc<RootCertStore>> = OnceLock::new();
    let roots = match ROOTS.get() {
        Some(roots) => roots,
        None => load_roots().map(|roots| ROOTS.get_or_init(|| roots.into()))?,
    };
    let builder =
        ClientConfig::builder_with_provider(provider()?).with_safe_default_protocol_versions();
    Ok(builder
        .map_err(io::Error::other)?
        .with_root_certificates(Arc::clone(roots))
        .with_no_client_auth()
        .into())
}

fn load_roots() -> io::Result<RootCertStore> {
    let (mut roots, loaded) = (RootCertStore::empty(), rustls_native_certs::load_native_certs());
    roots.add_parsable_certificates(loaded.certs);
    if !roots.is_empty() {
        return Ok(roots);
    }
    // A small container may have no certificates at all. But whoever names their own wants no others.
    let is_set = |name: &&str| std::env::var_os(name).is_some_and(|it| !it.is_empty());
    let Some(variable) = ["SSL_CERT_FILE", "SSL_CERT_DIR"].into_iter().find(is_set) else {
        return Ok(RootCertStore { roots: webpki_roots::TLS_SERVER_ROOTS.into() });
    };
    let cause = loaded.errors.first().map(|it| format!(": {it}")).unwrap_or_default();
    Err(io::Error::other(format!("{variable} leads to no certificate{cause}")))
}

#[cfg(feature = "ring")]
#[allow(
    deprecated,
    reason = "ring is the lighter build, and a provider that is installed goes first"
)]
fn provider() -> io::Result<Arc<CryptoProvider>> {
    let ring = || tokio_rustls::rustls::crypto::ring::default_provider().into();
    Ok(CryptoProvider::get_default().cloned().unwrap_or_else(ring))
}

/// rustls tells which provider its features have chosen only by using it, and panics if there is none.
#[cfg(not(feature = "ring"))]
#[allow(deprecated, reason = "no other function tells which provider the build has chosen")]
fn provider() -> io::Result<Arc<CryptoProvider>> {
    std::panic::catch_unwind(|| Arc::<CryptoProvider>::clone(ClientConfig::builder().crypto_provider())).map_err(|_| {
        io::Error::other("rustls has no cryptography; install a provider, or turn on this crate's feature `ring`")
    })
}
