//! Clients come, call and leave, over HTTP or each with a child process. Every answer is checked.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use futures_util::FutureExt;
use futures_util::future::try_join_all;
use moltzap_protocol::dsl::*;
use moltzap_protocol_net::{Client, Framing, Server};

use crate::{HEAP, mebibytes};

declare! {
    rpc! { method = "double", params = [n: u32], result = u64 }
    notification! { method = "working", params = [n: u32] }
}
protocol! {}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Way {
    Http,
    Children,
}

/// An odd number is announced first, which over HTTP makes its reply a stream of events.
fn server() -> Server<Protocol> {
    Server::<Protocol>::default().on::<Double>(async |peer, it| {
        if it.n % 2 == 1 {
            peer.notify::<Working>(&WorkingParams::new(it.n))?;
        }
        Ok(2 * u64::from(it.n))
    })
}

pub async fn child() -> Result<()> {
    Ok(server().serve_stdio(Framing::Lines).await?)
}

/// One client's life. It gives the number of its calls.
async fn visit(way: Way, url: &str) -> Result<u32> {
    let builder = Client::<ClientCall>::builder();
    let (client, mut notifications) = match way {
        Way::Http => builder.connect(url).await?,
        Way::Children => {
            let mut command = std::process::Command::new(std::env::current_exe()?);
            command.arg("child");
            builder.connect_to_child(command).await?
        }
    };
    let calls = fastrand::u32(1..=200);
    for n in 0..calls {
        ensure!(
            client.call::<Double>(&DoubleParams::new(n)).await? == 2 * u64::from(n),
            "a wrong reply"
        );
        let due = (n % 2 == 1).then(|| ServerNotification::Working(WorkingParams::new(n)));
        ensure!(
            notifications.recv().now_or_never().flatten().transpose()? == due,
            "a notification is lost or doubled"
        );
    }
    if fastrand::bool() {
        client.close().await;
    } else {
        // Leaves with a call in flight.
        client.call::<Double>(&DoubleParams::new(1)).now_or_never();
    }
    Ok(calls)
}

pub async fn run(way: Way, length: Duration) -> Result<()> {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
    let url = format!("http://{}", listener.local_addr()?);
    tokio::spawn(server().listen(listener));
    for quarter in 1..=4 {
        let start = Instant::now();
        let visitor = async |_| {
            let (mut visits, mut calls) = (0, 0);
            while start.elapsed() < length / 4 {
                (visits, calls) = (visits + 1, calls + visit(way, &url).await?);
            }
            anyhow::Ok((visits, calls))
        };
        let tallies = try_join_all((0..16).map(visitor)).await?;
        let (visits, calls) = tallies.iter().fold((0, 0), |sum, it| (sum.0 + it.0, sum.1 + it.1));
        tokio::time::sleep(Duration::from_secs(1)).await;
        let (heap, files) =
            (mebibytes(HEAP.allocated()), std::fs::read_dir("/proc/self/fd")?.count());
        println!(
            "Quarter {quarter}: {visits} clients made {calls} calls, and left {heap:.2} MiB and {files} open files"
        );
    }
    Ok(())
}
