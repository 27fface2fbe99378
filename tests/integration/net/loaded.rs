//! A client and a server of a bundle that is loaded at run time, each against a compiled peer.

use moltzap_protocol::rpc::RpcError;
use moltzap_protocol::schema::Bundle;
use moltzap_protocol::wire::RawJson;
use moltzap_protocol_net::{CallError, Client, Host, Peer, Server};

use super::lab::*;
use super::raw::Raw;
use crate::support::request;

fn bundle() -> Bundle {
    Bundle::of::<Protocol>().unwrap().to_string().parse().unwrap()
}

#[tokio::test]
async fn a_loaded_client_calls_answers_and_listens() {
    let call = |method, params: &str| bundle().call(method, params.parse().unwrap()).unwrap();
    let builder = Client::for_bundle(bundle()).answer_with(async |callback| {
        assert_eq!(callback.entry().name, "double");
        Ok(RawJson::of(callback.params().get("n").unwrap()))
    });
    let (client, mut notifications) = builder.connect_in_memory(&server()).await.unwrap();
    assert_eq!(client.call_any(&call("ask", r#"{"n":7}"#)).await.unwrap().as_str(), "7");
    client.call_any(&call("count", r#"{"to":1}"#)).await.unwrap();
    assert_eq!(notifications.recv().await, Some(Ok(call("tick", r#"{"n":0,"text":""}"#))));
}

struct Anyone;

impl Host<Bundle> for Anyone {
    type State = ();

    fn open(&self, _: &Peer<Bundle>) {}
}

#[tokio::test]
async fn a_loaded_server_refuses_what_the_compiled_one_does_in_the_same_words() {
    let loaded = Server::for_bundle(bundle(), Anyone, |_, _, request, responder| {
        responder.send(Ok(RawJson::of(request.call.params().get("text").unwrap_or(&1.into()))));
    });
    let ((listener, url), (_compiled, compiled_url)) = (listener().await, serve(|_| {}).await);
    tokio::spawn(loaded.listen(listener));
    assert_works(&connect(&url).await.0).await;

    let (mut ours, mut theirs) = (Raw::connect(&url).await, Raw::connect(&compiled_url).await);
    for frame in [
        request("count", r#"{"to":0}"#),
        request("echo", "{}"),
        request("echo", r#"{"text":"","text":""}"#),
        "[".into(),
    ] {
        assert_eq!(ours.ask(&frame).await, theirs.ask(&frame).await);
    }
    assert_eq!(
        ours.ask(request("double", "{}")).await["error"]["code"],
        RpcError::METHOD_NOT_FOUND
    );

    let (client, _) = Client::for_bundle(bundle()).connect(&url).await.unwrap();
    let misfit = client.call_any(&bundle().call("login", "{}".parse().unwrap()).unwrap()).await;
    assert!(matches!(misfit, Err(CallError::InvalidReply(fault)) if fault.path() == "/result"));
}
