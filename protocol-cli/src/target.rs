//! The server that a command speaks to.

use std::ffi::OsString;

use moltzap_protocol::schema::Bundle;
use moltzap_protocol_net::transport::Dialer;

use crate::outcome::Stop;
use crate::shell::CommandLine;

/// How to reach the server, besides its URL.
#[derive(clap::Args)]
pub struct Options {
    /// A header for HTTP and WebSocket, as 'Name: value'; may be repeated
    #[arg(long, short = 'H', value_name = "HEADER")]
    header: Vec<String>,
    #[arg(long, value_enum, help = FRAMING_HELP)]
    framing: Option<Framing>,
    /// With the target stdio, the server to start
    #[arg(last = true, value_name = "COMMAND")]
    command: Vec<OsString>,
}

pub const HELP: &str = "The server: http://, https://, ws://, wss://, tcp://HOST:PORT, unix:PATH, or stdio with -- COMMAND..";

pub const FRAMING_HELP: &str = "How stdio and plain sockets tell frames apart [default: content-length for LSP, and else lines]";

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Framing {
    /// A frame to a line
    Lines,
    /// A header before each frame, as in LSP
    ContentLength,
}

/// The framing that has been asked for, or else the one that the bundle's kind of protocol has.
pub fn framing(asked: Option<Framing>, bundle: &Bundle) -> moltzap_protocol_net::Framing {
    match (asked, bundle.origin()) {
        (Some(Framing::ContentLength), _) | (None, Some("lsp")) => {
            moltzap_protocol_net::Framing::ContentLength
        }
        _ => moltzap_protocol_net::Framing::Lines,
    }
}

impl Options {
    /// Ends `line` with these options. A header's value may be a secret.
    pub fn add_to(&self, line: &mut CommandLine) {
        for (number, header) in (1..).zip(&self.header) {
            line.words(["--header"]);
            line.secret(
                &format!("{}: ", header.split(':').next().unwrap_or_default()),
                &format!("HEADER_{number}"),
            );
        }
        let framing = self.framing.and_then(|it| clap::ValueEnum::to_possible_value(&it));
        line.words(framing.map(|it| format!("--framing={}", it.get_name())));
        line.words(self.command.first().map(|_| "--"));
        line.words(&self.command);
    }

    pub fn dialer(&self, target: &str, bundle: &Bundle) -> Result<Dialer, Stop> {
        let mut dialer = match (target, self.command.split_first()) {
            ("stdio", Some((program, arguments))) => {
                let mut command = std::process::Command::new(program);
                command.args(arguments);
                Dialer::child(command)
            }
            ("stdio", None) => {
                return Err(Stop::because("stdio needs the server's command, after --"));
            }
            (_, Some(_)) => return Err(Stop::because("a command after -- needs the target stdio")),
            (url, None) => Dialer::new(url).map_err(Stop::because)?,
        };
        for header in &self.header {
            let (name, value) = header
                .split_once(':')
                .ok_or_else(|| Stop::because("a header is written 'Name: value'"))?;
            dialer = dialer.header(name.trim(), value.trim());
        }
        Ok(dialer.framing(framing(self.framing, bundle)))
    }
}
