//! One request on a connection of its own, for routes beside the one of JSON-RPC.

use std::io;

use http::{Request, Response};
use http_body_util::BodyExt;
use hyper::body::Incoming;
use hyper_util::rt::TokioIo;

use crate::error::ConnectError;
use crate::transport::web::Web;

/// No more of a response that is not JSON-RPC is read.
const LARGEST_BODY: usize = 64 << 10;

/// Gives the status of the response, and the start of its body.
pub(in crate::transport) async fn request(
    web: &Web,
    mut request: Request<String>,
) -> Result<(u16, String), ConnectError> {
    request.headers_mut().extend(web.headers());
    let mut options = hyper::client::conn::http1::Builder::new();
    // Some small servers look for a header only in its usual spelling.
    let handshake = options.title_case_headers(true).handshake(TokioIo::new(web.connect().await?));
    let (mut sender, connection) = handshake.await.map_err(io::Error::other)?;
    let exchange = async move {
        read_body(sender.send_request(request).await.map_err(io::Error::other)?).await
    };
    // The connection's own error reaches the exchange too.
    let drive = async {
        let _reported = connection.await;
        std::future::pending().await
    };
    tokio::select! {
        output = exchange => output,
        never = drive => never,
    }
}

/// The status, and the start of the body. An error page may have any size and any encoding.
pub(super) async fn read_body(response: Response<Incoming>) -> Result<(u16, String), ConnectError> {
    let (status, mut body, mut start) =
        (response.status().as_u16(), response.into_body(), Vec::new());
    while start.len() < LARGEST_BODY
        && let Some(piece) = body.frame().await
    {
        start.extend(piece.map_err(io::Error::other)?.into_data().unwrap_or_default());
    }
    start.truncate(LARGEST_BODY);
    Ok((status, String::from_utf8_lossy(&start).into_owned()))
}
