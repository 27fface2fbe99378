//! Times several routes in turns, so that a busy machine slows them all alike.

use std::time::{Duration, Instant};

const ROUNDS: usize = 31;
const TURN: Duration = Duration::from_millis(20);

/// A name, and one pass over the input.
pub type Route<'a> = (&'a str, Box<dyn FnMut() + 'a>);

/// A route that runs `step` on each of `inputs`.
pub fn route<'a, I, O>(
    name: &'a str,
    inputs: &'a [I],
    step: impl Fn(&'a I) -> O + 'a,
) -> Route<'a> {
    let pass = move || {
        inputs
            .iter()
            .for_each(|input| drop(std::hint::black_box(step(std::hint::black_box(input)))))
    };
    (name, Box::new(pass))
}

/// The median nanoseconds per item of each route, where a pass has `items` items.
pub fn measure<'a>(mut routes: Vec<Route<'a>>, items: usize) -> Vec<(&'a str, f64)> {
    let mut samples = vec![Vec::new(); routes.len()];
    for _ in 0..ROUNDS {
        for ((_, pass), samples) in routes.iter_mut().zip(&mut samples) {
            let (start, mut passes) = (Instant::now(), 0);
            while start.elapsed() < TURN {
                pass();
                passes += 1;
            }
            samples.push(start.elapsed().as_nanos() as f64 / (passes * items) as f64);
        }
    }
    routes.iter().zip(samples).map(|((name, _), samples)| (*name, median(samples))).collect()
}

pub fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

/// Prints each row with its time against the first row's.
pub fn print(title: &str, rows: &[(&str, f64)]) {
    println!("\n{title}");
    for (name, nanos) in rows {
        println!("  {name:<44} {nanos:>9.0} ns {:>6.2}x", nanos / rows[0].1);
    }
}
