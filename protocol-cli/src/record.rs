//! `record`: runs a stdio server, and writes down what passes between it and its client.

use std::ffi::OsString;
use std::io::{self, Read};
use std::path::PathBuf;
use std::process::{Child, ChildStdout, Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::thread;
use std::time::Duration;

use moltzap_protocol::rpc::{Protocol, Side};
use moltzap_protocol_tools::capture::Judge;
use moltzap_protocol_tools::record::Recorder;

use crate::outcome::{Outcome, Stop, warn};
use crate::spec;

/// A process that the server has left behind may hold its output open. That is given up after such a silence.
const PATIENCE: Duration = Duration::from_millis(500);

/// Stand between a client and its stdio server, and write a capture for `check`
///
/// Every byte and the exit code are passed on unchanged. With a specification, each faulty frame is
/// reported on standard error, and secret brands are masked in the file.
#[derive(clap::Args)]
#[command(after_help = "record --capture session.jsonl --spec mcp.json -- node server.js")]
pub struct Arguments {
    /// The capture, which only you can read; an earlier capture in this file is added to
    #[arg(long, value_name = "FILE")]
    capture: PathBuf,
    #[command(flatten)]
    protocol: spec::Choice,
    /// The server to start
    #[arg(last = true, required = true, value_name = "COMMAND")]
    command: Vec<OsString>,
}

impl Arguments {
    /// Without `--spec`, the traffic is judged as that of `P` only if it `is_likely_its_own`.
    pub fn run<P: Protocol>(self, is_likely_its_own: bool) -> Outcome {
        let bundle = self.protocol.bundle::<P>()?;
        let unwritable =
            |error| Stop::because(format!("cannot write {}: {error}", self.capture.display()));
        let mut recorder = Recorder::new(&self.capture).map_err(unwritable)?;
        if self.protocol.is_given() {
            recorder = recorder.masking(&bundle).judged_by(Judge::for_bundle(&bundle));
        } else if is_likely_its_own {
            recorder = recorder.masking(&bundle).judged_by(Judge::of::<P>());
        }
        let mut signals = system::catch_signals().map_err(Stop::because)?;
        let mut command = Command::new(&self.command[0]);
        let started =
            command.args(&self.command[1..]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let mut server = started.map_err(|error| {
            Stop::because(format!("cannot start {}: {error}", self.command[0].display()))
        })?;

        let recording = recorder.start(warn);
        let [requests, replies] = [Side::Client, Side::Server].map(|sender| recording.tap(sender));
        let (input, output) =
            server.stdin.take().zip(server.stdout.take()).expect("both are piped");
        let reads = Arc::<AtomicU64>::default();
        let output = Watched { output, reads: Arc::clone(&reads) };
        // A side that fails has gone, and the other learns that as its pipe is dropped.
        thread::spawn(move || requests.pass(io::stdin(), input));
        let replies = thread::spawn(move || {
            replies.pass(output, io::stdout()).and_then(|()| system::end_our_output())
        });

        let status =
            system::forward_signals_until_exit(&mut signals, &mut server).map_err(Stop::because)?;
        wait_for_the_rest(&replies, &reads, || system::has_signal_come(&mut signals));
        recording.finish();
        system::exit_like(status)
    }
}

/// The server's output. `reads` is odd while a read waits.
struct Watched {
    output: ChildStdout,
    reads: Arc<AtomicU64>,
}

impl Read for Watched {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.reads.fetch_add(1, Ordering::Relaxed);
        let read = self.output.read(buffer);
        self.reads.fetch_add(1, Ordering::Relaxed);
        read
    }
}

/// A client that reads slowly is waited for, until a signal comes.
fn wait_for_the_rest<T>(
    replies: &thread::JoinHandle<T>,
    reads: &AtomicU64,
    mut is_signalled: impl FnMut() -> bool,
) {
    let (mut seen, mut since) = (0, std::time::Instant::now());
    while !replies.is_finished() && !is_signalled() && (seen % 2 == 0 || since.elapsed() < PATIENCE)
    {
        thread::sleep(Duration::from_millis(1));
        let now = reads.load(Ordering::Relaxed);
        if now != seen {
            (seen, since) = (now, std::time::Instant::now());
        }
    }
}

#[cfg(unix)]
mod system {
    use std::os::unix::process::ExitStatusExt;

    use rustix::process::{Pid, Signal, kill_process};
    use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
    use signal_hook::iterator::Signals;

    use super::{Child, ExitStatus, io};

    pub fn catch_signals() -> io::Result<Signals> {
        Signals::new([SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2])
    }

    /// The server decides what a signal means, so the capture has all that it still says.
    pub fn forward_signals_until_exit(
        signals: &mut Signals,
        server: &mut Child,
    ) -> io::Result<ExitStatus> {
        loop {
            if let Some(status) = server.try_wait()? {
                return Ok(status);
            }
            for signal in
                signals.wait().filter(|it| *it != SIGCHLD).filter_map(Signal::from_named_raw)
            {
                let _it_may_just_have_ended = kill_process(Pid::from_child(server), signal);
            }
        }
    }

    pub fn has_signal_come(signals: &mut Signals) -> bool {
        signals.pending().any(|it| it != SIGCHLD)
    }

    /// Lets the client see the end of the server's output, although we go on.
    pub fn end_our_output() -> io::Result<()> {
        Ok(rustix::stdio::dup2_stdout(std::fs::File::create("/dev/null")?)?)
    }

    pub fn exit_like(status: ExitStatus) -> ! {
        let signal = status.signal().unwrap_or_default();
        let _the_code_says_it_too =
            status.signal().map(signal_hook::low_level::emulate_default_handler);
        std::process::exit(status.code().unwrap_or(128 + signal))
    }
}

#[cfg(not(unix))]
mod system {
    use super::{Child, ExitStatus, io};

    pub fn catch_signals() -> io::Result<()> {
        Ok(())
    }

    pub fn forward_signals_until_exit((): &mut (), server: &mut Child) -> io::Result<ExitStatus> {
        server.wait()
    }

    pub fn has_signal_come((): &mut ()) -> bool {
        false
    }

    pub fn end_our_output() -> io::Result<()> {
        Ok(())
    }

    pub fn exit_like(status: ExitStatus) -> ! {
        std::process::exit(status.code().unwrap_or(1))
    }
}
