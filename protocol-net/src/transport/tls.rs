//! The TLS settings of a client that was given none.

use std::io;
use std::sync::{Arc, OnceLock};

use tokio_rustls::rustls::crypto::CryptoProvider;
use tokio_rustls::rustls::{ClientConfig, RootCertStore};

/// It trusts what the system does, or the certificates that `SSL_CERT_FILE` or `SSL_CERT_DIR` name.
pub(super) fn default_config() -> io::Result<Arc<ClientConfig>> {
    static ROOTS: OnceLock<Arc<RootCertStore>> = OnceLock::new();
    let roots = ROOTS.get_or_init(|| {
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
        // A small container may have no certificates at all.
        if roots.is_empty() {
            roots.roots = webpki_roots::TLS_SERVER_ROOTS.into();
        }
        roots.into()
    });
    let builder =
        ClientConfig::builder_with_provider(provider()?).with_safe_default_protocol_versions();
    Ok(builder
        .map_err(io::Error::other)?
        .with_root_certificates(Arc::clone(roots))
        .with_no_client_auth()
        .into())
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
fn provider() -> io::Result<Arc<CryptoProvider>> {
    std::panic::catch_unwind(|| Arc::<CryptoProvider>::clone(ClientConfig::builder().crypto_provider())).map_err(|_| {
        io::Error::other("rustls has no cryptography; install a provider, or turn on this crate's feature `ring`")
    })
}
