//! Keeps calls in flight, with our client and with a peer's in turns.

use std::time::{Duration, Instant};

use anyhow::Result;

use crate::timing::median;

/// Makes one call.
pub trait Caller: Fn() -> Self::Call + Clone + Send + 'static {
    type Call: Future<Output = Result<()>> + Send;
}

impl<F: Fn() -> C + Clone + Send + 'static, C: Future<Output = Result<()>> + Send> Caller for F {
    type Call = C;
}

/// Calls a second, and the 99th percentile in microseconds, with a task for each call in flight.
async fn load(caller: &impl Caller, in_flight: usize) -> Result<[f64; 2]> {
    let start = Instant::now();
    let task = |_| {
        let (call, mut times) = (caller.clone(), Vec::new());
        tokio::spawn(async move {
            while start.elapsed() < Duration::from_millis(300) {
                let sent = Instant::now();
                call().await?;
                times.push(sent.elapsed());
            }
            anyhow::Ok(times)
        })
    };
    let mut times = Vec::new();
    for task in Vec::from_iter((0..in_flight).map(task)) {
        times.extend(task.await??);
    }
    let rate = times.len() as f64 / start.elapsed().as_secs_f64();
    times.sort();
    Ok([rate, times[times.len() * 99 / 100].as_secs_f64() * 1e6])
}

pub async fn compare(ours: impl Caller, theirs: impl Caller) -> Result<()> {
    for in_flight in [1, 64] {
        let mut samples = [Vec::new(), Vec::new()];
        for _ in 0..7 {
            samples[0].push(load(&ours, in_flight).await?);
            samples[1].push(load(&theirs, in_flight).await?);
        }
        let [[rate, p99], [their_rate, their_p99]] =
            samples.map(|all| [0, 1].map(|at| median(all.iter().map(|it| it[at]).collect())));
        println!(
            "{in_flight:>2} in flight: {rate:.0} calls/s against {their_rate:.0}, {:.2}x; p99 {p99:.0} µs against {their_p99:.0}",
            rate / their_rate
        );
    }
    Ok(())
}
