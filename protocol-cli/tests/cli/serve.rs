//! `serve`, and `call` and `conform` against it.

use std::io::{BufRead, BufReader, Lines};
use std::process::{Child, ChildStdout, Stdio};

use moltzap_protocol::layers::identity::{AgentsRegisterParams, AgentsRegisterResult};
use moltzap_protocol::layers::task::DEFAULT_APP_ID;
use serde_json::{Value, json};

use crate::{command, run};

const USER: &str = "577aed9d-e39c-4c67-8471-632d65bb279f";

/// A command that goes on until it is stopped.
struct Running(Child, Lines<BufReader<ChildStdout>>);

impl Running {
    fn start(arguments: &[&str]) -> Self {
        let mut child = command(arguments).stdout(Stdio::piped()).spawn().unwrap();
        let lines = BufReader::new(child.stdout.take().unwrap()).lines();
        Self(child, lines)
    }

    fn line(&mut self) -> String {
        self.1.next().unwrap().unwrap()
    }

    #[cfg(unix)]
    fn exit_code_after(mut self, signal: &str) -> Option<i32> {
        let kill = format!("kill -s {signal} {}", self.0.id());
        assert!(std::process::Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        self.0.wait().unwrap().code()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ended_already = self.0.kill().and_then(|()| self.0.wait());
    }
}

fn serve(flags: &[&str]) -> (Running, String) {
    let mut server = Running::start(&[&["serve", "--listen", "127.0.0.1:0"], flags].concat());
    let url = server.line().strip_prefix("listening on ").unwrap().to_owned();
    assert!(url.starts_with("ws://127.0.0.1:") && url.ends_with("/ws") && !url.contains(":0/"));
    (server, url)
}

#[tokio::main]
async fn register(url: &str, name: &str) -> AgentsRegisterResult {
    let params = AgentsRegisterParams::new(name.parse().unwrap());
    moltzap_protocol_net::moltzap::register(url, &params).await.unwrap()
}

#[test]
fn call_logs_in_validates_and_prints() {
    let (_server, url) = serve(&["--development-user", USER]);
    let alice = register(&url, "alice");
    let key = alice.api_key.expose().as_str();
    let listed =
        command(&["call", &url, "agents/list"]).env("MOLTZAP_AGENT_KEY", key).output().unwrap();
    assert_eq!(
        serde_json::from_slice::<Value>(&listed.stdout).unwrap()["agents"][0]["ownerUserId"],
        USER
    );

    for (arguments, code, cause) in [
        (&["task/list"][..], 1, "-32000"),
        (&["task/list", r#"{"cursor":"x"}"#, "--key", key], 1, "-32602"),
        (&["task/list", r#"{"limit":0}"#, "--key", key], 2, "/limit: expected"),
        (&["task/list", "{", "--key", key], 2, "invalid params for task/list"),
        (&["task/lisp", "--key", key], 2, "has no method \"task/lisp\"; the nearest is task/list"),
        (&["task/create"], 2, "is a call that the server makes"),
        (&["task/closed"], 2, "is a notification"),
        (&["task/list", "--key", "wrong"], 2, "cannot log in"),
    ] {
        let ran = run(&[&["call", &url], arguments].concat(), "");
        assert!(
            ran.code == code && ran.stdout.is_empty() && ran.stderr.contains(cause),
            "{}",
            ran.stderr
        );
    }
}

#[cfg(unix)]
#[test]
fn a_watcher_prints_notifications_and_the_capture_passes_check_without_a_key_in_it() {
    let capture = tempfile::NamedTempFile::new().unwrap();
    let path = capture.path().to_str().unwrap();
    let (server, url) = serve(&["--capture", path]);
    let (alice, bob) = (register(&url, "alice"), register(&url, "bob"));
    let mut watcher =
        Running::start(&["call", &url, "task/list", "--watch", "--key", bob.api_key.expose()]);
    assert_eq!(watcher.line(), r#"{"tasks":[]}"#);

    let request = json!({ "appId": DEFAULT_APP_ID, "invitedAgentIds": [bob.agent_id] }).to_string();
    assert_eq!(
        run(&["call", &url, "task/request", &request, "--key", alice.api_key.expose()], "").code,
        0
    );
    assert_eq!(watcher.line().parse::<Value>().unwrap()["method"], "task/created");
    assert_eq!([watcher.exit_code_after("INT"), server.exit_code_after("TERM")], [Some(0); 2]);

    assert_eq!(run(&["check", path], "").stdout, "10 frames: 10 valid, 0 rejected, 0 unchecked\n");
    let recorded = std::fs::read_to_string(path).unwrap();
    assert!(![alice, bob].iter().any(|it| recorded.contains(it.api_key.expose().as_str())));
}

#[cfg(unix)]
#[test]
fn serve_stops_on_an_interrupt() {
    assert_eq!(serve(&[]).0.exit_code_after("INT"), Some(0));
}

#[test]
fn serve_says_why_it_cannot_start_and_keeps_an_earlier_capture() {
    let (_server, url) = serve(&[]);
    let capture = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&capture, "earlier").unwrap();
    for address in [url.split('/').nth(2).unwrap(), "no port"] {
        let ran =
            run(&["serve", "--listen", address, "--capture", capture.path().to_str().unwrap()], "");
        assert!(
            ran.code == 2
                && ran.stderr.starts_with(&format!("error: cannot listen on {address}: "))
        );
    }
    assert_eq!(std::fs::read_to_string(capture).unwrap(), "earlier");
}

#[test]
fn conform_passes_and_reports_for_ci() {
    let (_server, url) = serve(&["--registration-secret", "sesame"]);
    let junit = tempfile::NamedTempFile::new().unwrap();
    let flags = ["--registration-secret", "sesame", "--profile", "upstream", "--json", "--junit"];
    let ran =
        run(&[&["conform", &url], &flags[..], &[junit.path().to_str().unwrap()]].concat(), "");
    assert_eq!(ran.code, 0, "{}{}", ran.stdout, ran.stderr);

    let (report, listed) =
        (ran.stdout.parse::<Value>().unwrap(), run(&["conform", "--list"], "").stdout);
    let corrected = listed.lines().filter(|line| line.ends_with(']')).count();
    assert_eq!(
        [&report["skipped"], &report["passed"]],
        [corrected, listed.lines().count() - corrected]
    );
    assert_eq!(std::fs::read_to_string(junit).unwrap().matches("<skipped/>").count(), corrected);
}

#[test]
fn a_key_that_would_not_be_used_is_refused() {
    let ran = run(&["call", "--spec", "-", "--key", "k", "stdio", "task/list"], "");
    assert!(ran.code == 2 && ran.stderr.contains("cannot be used with"), "{}", ran.stderr);
}

#[test]
fn conform_fails_if_it_checked_nothing_and_says_why_it_cannot_run() {
    let (_plain, url) = serve(&[]);
    let ran = run(&["conform", &url, "--only", "login", "--skip", "login"], "");
    assert_eq!(
        (ran.code, &*ran.stdout),
        (1, "0 passed, 0 failed, 1 skipped (seed 0); nothing was checked\n")
    );

    let ((_guarded, guarded), (_owned, owned)) =
        (serve(&["--registration-secret", "s"]), serve(&["--development-user", USER]));
    for (arguments, cause) in [
        (&[&url, "--only", "logon"][..], "no check or correction named \"logon\""),
        (&[&guarded], "secret"),
        (&[&owned], "development user"),
        (&["nonsense"], "cannot use the URL"),
    ] {
        let ran = run(&[&["conform"], arguments].concat(), "");
        assert!(ran.code == 2 && ran.stderr.contains(cause), "{}", ran.stderr);
    }
}
