//! The same server in memory, in an axum router and behind TLS.

use super::lab::*;

#[tokio::test]
async fn in_memory_calls_go_both_ways() {
    let (client, _) = client().connect_in_memory(&server()).await.unwrap();
    assert_eq!(client.call::<Ask>(&AskParams::new(21)).await, Ok(42));
    assert_eq!(client.call::<Grow>(&GrowParams::new(1 << 20)).await.unwrap().len(), 1 << 20);
}

#[tokio::test]
async fn a_router_serves_it_beside_other_routes() {
    let (listener, url) = listener().await;
    let router = axum::Router::new().route("/ws", server().route());
    tokio::spawn(
        axum::serve(listener, router.route("/", axum::routing::get("home"))).into_future(),
    );
    assert_eq!(connect(&url).await.0.call::<Ask>(&AskParams::new(21)).await, Ok(42));
    for (request, status) in [("GET /", 200), ("GET /ws", 400)] {
        assert_eq!(super::raw::http(&url, request, "").await.0, status);
    }
}

#[tokio::test]
#[allow(deprecated, reason = "the provider is the one that the build has chosen")]
async fn wss_takes_only_a_certificate_that_is_trusted() {
    use moltzap_protocol_net::rustls::{ClientConfig, RootCertStore, ServerConfig};

    let issued = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    let (certificate, key) = (issued.cert.der().clone(), issued.signing_key.serialize_der());
    let mut roots = RootCertStore::empty();
    roots.add(certificate.clone()).unwrap();
    let config = ServerConfig::builder().with_no_client_auth();
    let mut config = config.with_single_cert(vec![certificate], key.try_into().unwrap()).unwrap();
    config.alpn_protocols = vec![b"http/1.1".to_vec()];
    let acceptor = tokio_rustls::TlsAcceptor::from(std::sync::Arc::new(config));

    let ((_server, plain), (listener, url)) = (serve(|_| {}).await, listener().await);
    tokio::spawn(async move {
        while let Ok((tcp, _)) = listener.accept().await {
            if let Ok(mut tls) = acceptor.accept(tcp).await {
                let _ = tokio::io::copy_bidirectional(&mut tls, &mut super::raw::tcp(&plain).await)
                    .await;
            }
        }
    });
    let url = url.replace("ws:", "wss:");
    assert!(client().connect(&url).await.unwrap_err().to_string().contains("certificate"));
    let mut trusting = ClientConfig::builder().with_root_certificates(roots).with_no_client_auth();
    // Another client that shares this configuration wants HTTP/2.
    trusting.alpn_protocols = vec![b"h2".to_vec()];
    assert_works(&client().tls(trusting.into()).connect(&url).await.unwrap().0).await;
}
