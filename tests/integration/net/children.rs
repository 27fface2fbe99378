//! A client that starts its server. Each server here is a line of shell.
#![cfg(unix)]

use std::time::Duration;

use moltzap_protocol_net::{CallError, Client, Closed};

use super::lab::*;

async fn start(script: &str) -> Client<User> {
    let mut command = std::process::Command::new("sh");
    command.args(["-c", script]);
    let patience = Duration::from_millis(200);
    let settings = settings(|it| {
        it.incoming = it.incoming.with_max_bytes(1000);
        (it.grace, it.stall_timeout) = (patience, patience);
    });
    client().settings(settings).connect_to_child(command).await.unwrap().0
}

/// A command that prints the reply to the request in `$line`, as far as the start of its result.
const BEGIN_REPLY: &str =
    r#"read -r line; id=${line#*\"id\":}; printf '{"jsonrpc":"2.0","id":%s,"result":' "${id%%,*}""#;

async fn echo(client: &Client<User>, bytes: usize) -> Result<String, CallError<EchoErrors>> {
    soon(client.call::<Echo>(&EchoParams::new("a".repeat(bytes)))).await
}

#[tokio::test]
async fn a_reply_may_come_in_pieces() {
    let client = start(&format!(r#"{BEGIN_REPLY}; sleep 0.05; echo '"a"}}'; read -r line"#)).await;
    assert_eq!(echo(&client, 1).await, Ok("a".into()));
}

#[tokio::test]
async fn a_child_that_fails_fails_the_call() {
    for (script, bytes, expected) in [
        (format!("{BEGIN_REPLY}; printf '\"cut'"), 1, Closed::LOST),
        (format!("{BEGIN_REPLY}; printf '%02000d'; read -r line"), 1, Closed::TOO_BIG),
        ("read -r line; kill -9 $$".into(), 1, Closed::LOST),
        ("exec sleep 30".into(), 4 << 20, Closed::POLICY),
    ] {
        let outcome = echo(&start(&script).await, bytes).await;
        assert!(
            matches!(&outcome, Err(CallError::Closed(it)) if it.code == expected),
            "{script}: {outcome:?}"
        );
    }
}

#[tokio::test]
async fn a_close_ends_the_input_and_then_kills_a_child_that_stays() {
    let folder = tempfile::tempdir().unwrap();
    let log = folder.path().join("log");
    let client = start(&format!("cat >{0}; echo $$ >>{0}; exec sleep 30", log.display())).await;
    client.notify::<Hint>(&HintParams::new("last".into())).unwrap();
    soon(client.close()).await;

    let log = std::fs::read_to_string(log).unwrap();
    let (hint, process) = log.split_once('\n').unwrap();
    assert!(hint.contains("last"), "{log}");
    let mut probe = tokio::process::Command::new("sh");
    probe.args(["-c", &format!("kill -0 {process}")]);
    soon(async { while probe.output().await.unwrap().status.success() {} }).await;
}

#[tokio::test]
async fn a_program_that_is_missing_is_named() {
    let command = std::process::Command::new("no-such-server");
    let error = client().connect_to_child(command).await.unwrap_err().to_string();
    assert!(error.contains("cannot start no-such-server"), "{error}");
}
