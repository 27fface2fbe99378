//! The binary, run as a user runs it.

mod check;
mod diff;
mod released;
mod serve;
mod services;
mod spec;

use std::io::{Seek, Write};
use std::process::Command;

use serde_json::Value;

struct Ran {
    code: i32,
    stdout: String,
    stderr: String,
}

fn command(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_moltzap-rpc"));
    command.args(arguments).current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/.."));
    command
}

fn run(arguments: &[&str], stdin: impl AsRef<[u8]>) -> Ran {
    let mut input = tempfile::tempfile().unwrap();
    input.write_all(stdin.as_ref()).and_then(|()| input.rewind()).unwrap();
    let output = command(arguments).stdin(input).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Ran {
        code: output.status.code().unwrap(),
        stdout: text(output.stdout),
        stderr: text(output.stderr),
    }
}

/// Fails unless the README shows `output`, word for word.
#[track_caller]
fn assert_in_readme(output: &str) {
    assert!(
        include_str!("../../../README.md").contains(output),
        "README.md should show:\n{output}"
    );
}

#[test]
fn schema_prints_the_same_bundle_on_every_run() {
    let first = run(&["schema"], "");
    assert!(first.code == 0 && first.stdout.starts_with("{\n  \"format\": 1,"));
    assert_eq!(first.stdout, run(&["schema"], "").stdout);
}

#[test]
fn each_command_has_an_example_and_a_completion() {
    let (help, script) = (run(&["--help"], "").stdout, run(&["completions", "bash"], "").stdout);
    let listed = help
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .map_while(|it| it.split_whitespace().next());
    let names: Vec<_> = listed.filter(|name| *name != "help").collect();
    assert!(names.contains(&"check"));
    for name in names {
        assert!(
            run(&[name, "--help"], "").stdout.contains(&format!("  moltzap-rpc {name}")),
            "{name}"
        );
        assert!(script.contains(name), "{name}");
    }
}

#[cfg(unix)]
#[test]
fn bash_completes_a_subcommands_flags_whatever_the_program_is_called() {
    use std::os::unix::process::CommandExt;

    const TRY: &str = r#"eval "$1"; registration=($(complete -p -- "$2")); COMP_WORDS=("$2" schema --f); COMP_CWORD=2
        for word in "${registration[@]}"; do [[ $word == _* ]] && "$word" "$2" --f schema; done; echo "${COMPREPLY[*]}""#;
    for name in ["moltzap-rpc", "my rpc", "it's.a--b__c"] {
        let script = command(&["completions", "bash"]).arg0(name).output().unwrap().stdout;
        let script = String::from_utf8(script).unwrap();
        let offered =
            Command::new("bash").args(["-c", TRY, "bash", &script, name]).output().unwrap();
        assert_eq!(String::from_utf8(offered.stdout).unwrap(), "--format --from\n", "{name}");
    }
    for shell in ["zsh", "fish", "powershell", "elvish"] {
        let code =
            |name| command(&["completions", shell]).arg0(name).output().unwrap().status.code();
        assert_eq!((code("moltzap-rpc"), code("my rpc")), (Some(0), Some(2)));
    }
}

#[test]
fn a_bad_secret_is_blamed_on_where_it_came_from_and_only_when_it_is_needed() {
    let with = |variable, value, arguments| {
        let output = command(arguments).env(variable, value).output().unwrap();
        (output.status.code().unwrap(), String::from_utf8(output.stderr).unwrap())
    };
    let (secret, key) = ("MOLTZAP_REGISTRATION_SECRET", "MOLTZAP_AGENT_KEY");
    assert_eq!(with(secret, "", &["conform", "--list"]), (0, String::new()));
    for (variable, arguments) in [
        (secret, &["conform", "nowhere"][..]),
        (secret, &["serve", "--listen", "127.0.0.1:0"]),
        (key, &["call", "nowhere", "task/list"]),
    ] {
        let (code, message) = with(variable, "", arguments);
        assert!(code == 2 && message.contains(&format!("{variable} is empty")), "{message}");
    }
}

#[test]
fn named_certificates_that_cannot_be_read_are_an_error_and_no_others_are_trusted() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("wss://{}", listener.local_addr().unwrap());
    let mut call = command(&["call", &url, "task/list"]);
    let output = call.env("SSL_CERT_FILE", "no.pem").env_remove("SSL_CERT_DIR").output().unwrap();
    let message = String::from_utf8(output.stderr).unwrap();
    assert!(message.contains("SSL_CERT_FILE leads to no certificate"), "{message}");
}

#[test]
fn a_watch_over_http_prints_the_notifications_of_its_call_and_ends() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let notice = r#""method":"loan/opened","params":{"book":{"isbn":"9780000000000","title":"A"}}"#;
    std::thread::spawn(move || {
        let (mut socket, _) = listener.accept().unwrap();
        // The request's id stands between the brace that opens the frame and the one of its params.
        let head = std::io::BufRead::split(std::io::BufReader::new(&socket), b'{');
        let mut body = head.skip(1).map(|it| String::from_utf8(it.unwrap()).unwrap());
        let envelope: Value = format!("{{{}0}}", body.next().unwrap()).parse().unwrap();
        let events = format!(
            "data: {{\"jsonrpc\":\"2.0\",{notice}}}\n\n\
             data: {{\"jsonrpc\":\"2.0\",\"id\":{},\"result\":{{\"days\":7}}}}\n\n",
            envelope["id"]
        );
        let head = "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream";
        write!(socket, "{head}\r\nContent-Length: {}\r\n\r\n{events}", events.len()).unwrap();
        std::io::copy(&mut socket, &mut std::io::sink())
    });
    let (spec, params) = ("--spec=examples/library.json", r#"{"isbn":"9780000000000"}"#);
    let ran = run(&["call", spec, &url, "loan/open", params, "--watch"], "");
    assert_eq!((ran.code, &*ran.stderr), (0, ""));
    assert_eq!(ran.stdout, format!("{{\"days\":7}}\n{{{notice}}}\n"));
}
