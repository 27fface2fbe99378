//! The extension is served, called and conformance-tested.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Output, Stdio};

use moltzap_protocol::layers::identity::AgentsRegisterParams;
use moltzap_protocol_net::moltzap::register;

const PINS: &str = env!("CARGO_BIN_EXE_pins");

/// `pins serve`, until it is dropped.
struct Serving {
    process: Child,
    url: String,
}

impl Serving {
    fn start() -> Self {
        let mut process = Command::new(PINS)
            .args(["serve", "--listen", "127.0.0.1:0"])
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let line = BufReader::new(process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { process, url: line.replace("listening on ", "") }
    }

    fn run(&self, command: &str, arguments: &[&str]) -> Output {
        Command::new(PINS).args([command, &self.url]).args(arguments).output().unwrap()
    }
}

impl Drop for Serving {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).unwrap();
    }
}

#[test]
fn its_server_passes_moltzaps_checks_and_its_own() {
    let report = Serving::start().run("conform", &["--size", "1"]);
    assert_eq!(
        String::from_utf8(report.stdout).unwrap(),
        "63 passed, 0 failed, 0 skipped (seed 0)\n"
    );
}

#[tokio::test]
async fn its_method_needs_a_login_and_a_task_of_ones_own() {
    let server = Serving::start();
    let agent =
        register(&server.url, &AgentsRegisterParams::new("alice".parse().unwrap())).await.unwrap();
    let pin = [
        "task/pin",
        r#"{"taskId": "577aed9d-e39c-4c67-8471-632d65bb279f"}"#,
        "--key",
        agent.api_key.expose(),
    ];
    let complaint = |arguments| String::from_utf8(server.run("call", arguments).stderr).unwrap();
    assert!(complaint(&pin[..2]).contains("(-32000)"), "{}", complaint(&pin[..2]));
    assert!(complaint(&pin).contains("(-32002)"), "{}", complaint(&pin));
}
