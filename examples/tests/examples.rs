//! Runs each example, and compares what it prints.

mod probed;
mod stdio;
mod two_versions;

use std::process::Command;

fn output(program: &str, arguments: &[&str]) -> String {
    let output = Command::new(program).args(arguments).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn one_line() {
    insta::assert_snapshot!(output(env!("CARGO_BIN_EXE_one-line"), &[]));
}

#[test]
fn extension() {
    insta::assert_snapshot!(output(env!("CARGO_BIN_EXE_extension"), &[]));
}

#[test]
fn lending() {
    insta::assert_snapshot!(output(env!("CARGO_BIN_EXE_lending"), &[]));
}

#[test]
fn moderated() {
    insta::assert_snapshot!(output(env!("CARGO_BIN_EXE_moderated"), &[]));
}

#[test]
fn library_schema() {
    moltzap_protocol::schema::assert_compatible::<lending_library::Protocol>("library.json");
}

#[test]
fn library_has_the_commands() {
    let library = env!("CARGO_BIN_EXE_library");
    assert_eq!(output(library, &["schema"]), include_str!("../library.json"));
    assert_eq!(output(library, &["diff", "library.json"]), "Nothing has changed on the wire.\n");
}

#[tokio::test(flavor = "multi_thread")]
async fn library_calls_its_own_server() {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("ws://{}", listener.local_addr().unwrap());
    let library = lending_library::server::Library::new("sesame".parse().unwrap());
    tokio::spawn(moltzap_protocol_net::Server::new(library).listen(listener));

    let call =
        |rest: &[&str]| output(env!("CARGO_BIN_EXE_library"), &[&["call", &url], rest].concat());
    let book = r#"{"isbn":"9780000000002","title":"Dunes"}"#;
    assert_eq!(
        call(&["shelf/add", book, "--first", "staff/signIn", r#"{"password":"sesame"}"#]),
        "{}\n"
    );
    assert_eq!(call(&["shelf/search", r#"{"text":"une"}"#]), format!("{{\"books\":[{book}]}}\n"));
}
