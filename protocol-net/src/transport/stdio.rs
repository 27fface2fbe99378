//! This process's standard input and output, for frames alone.

use std::io;

use bytes::Bytes;
use futures_util::stream;
use tokio_util::io::StreamReader;

use super::io::{Reader, Writer};
use super::traits::BATCH_BYTES;

/// A pipe or a socket, which is what a client gives its server, is polled like any other. tokio's own
/// stdio would hand each read and write to a thread, and a read that waits would keep the process alive.
#[cfg(unix)]
pub(super) fn take() -> io::Result<(Reader, Writer)> {
    use std::fs::File;
    use std::os::fd::{AsFd, BorrowedFd};
    use std::os::unix::fs::{FileTypeExt, MetadataExt};

    use tokio::net::unix::pipe;

    let copy = |descriptor: BorrowedFd<'_>| descriptor.try_clone_to_owned().map(File::from);
    let (input, output) = (copy(io::stdin().as_fd())?, copy(io::stdout().as_fd())?);
    let errors = copy(io::stderr().as_fd())?.metadata()?;
    // What standard error shares must go on blocking, or `eprintln!` would panic when it is full.
    let make_pollable = |file: &File| {
        let own = file.metadata()?;
        let is_shared = (own.dev(), own.ino()) == (errors.dev(), errors.ino());
        let is_pollable = (own.file_type().is_fifo() || own.file_type().is_socket()) && !is_shared;
        if is_pollable {
            rustix::io::ioctl_fionbio(file, true)?;
        }
        io::Result::Ok(is_pollable)
    };
    io::Write::flush(&mut io::stdout())?;
    rustix::stdio::dup2_stdout(io::stderr())?;
    let reader: Reader = match make_pollable(&input)? {
        true => Box::new(pipe::Receiver::from_file_unchecked(input)?),
        false => read_on_a_thread(input)?,
    };
    let writer: Writer = match make_pollable(&output)? {
        true => Box::new(pipe::Sender::from_file_unchecked(output)?),
        false => Box::new(tokio::fs::File::from_std(output)),
    };
    Ok((reader, writer))
}

#[cfg(not(unix))]
pub(super) fn take() -> io::Result<(Reader, Writer)> {
    Ok((read_on_a_thread(io::stdin())?, Box::new(tokio::io::stdout())))
}

/// Reads a terminal or a file. The thread is not the runtime's, so nothing waits for it at the end.
fn read_on_a_thread(mut input: impl io::Read + Send + 'static) -> io::Result<Reader> {
    let (sender, mut pieces) = tokio::sync::mpsc::channel(1);
    std::thread::Builder::new().spawn(move || {
        let mut buffer = vec![0; BATCH_BYTES];
        loop {
            let piece = match input.read(&mut buffer) {
                Ok(0) => return,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                read => read.map(|length| Bytes::copy_from_slice(&buffer[..length])),
            };
            if sender.blocking_send(piece).is_err() {
                return;
            }
        }
    })?;
    Ok(Box::new(StreamReader::new(stream::poll_fn(move |cx| pieces.poll_recv(cx)))))
}
