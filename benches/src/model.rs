//! The reference model: its speed, and that a call's cost does not grow with the state.

use std::time::Instant;

use anyhow::Result;
use moltzap_bench::timing::{median, print};
use moltzap_bench::town::Town;
use moltzap_protocol_testkit::world::{World, moves};
use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::TestRunner;

pub fn run() -> Result<()> {
    const CALLS: usize = 1000;
    let towns = [
        ("10,000 messages, 1,000 agents", Town::of(1000, 10_000)?),
        ("100,000 messages, 10,000 agents", Town::of(10_000, 100_000)?),
    ];
    type Call = fn(&mut Town, usize);
    let calls: [(&str, Call); 4] = [
        ("A send, in 100 busy conversations", |town, n| town.send(n % 100)),
        ("A send, in every conversation in turn", Town::send),
        ("A page of 20 messages, in 100 busy conversations", |town, n| town.list(n % 100)),
        ("A page of 20 messages, in every conversation in turn", Town::list),
    ];
    for (title, call) in calls {
        let mut samples = [Vec::new(), Vec::new()];
        for _ in 0..15 {
            for ((_, town), samples) in towns.iter().zip(&mut samples) {
                let mut town = town.clone();
                // A clone has no spare room, so its first sends would each move a whole history.
                (0..town.groups()).for_each(|n| town.send(n));
                let start = Instant::now();
                (0..CALLS).for_each(|n| call(&mut town, n));
                samples.push(start.elapsed().as_nanos() as f64 / CALLS as f64);
            }
        }
        print(title, &Vec::from_iter(towns.iter().map(|(name, _)| *name).zip(samples.map(median))));
    }

    let mut runner = TestRunner::deterministic();
    let (mut steps, mut seconds) = (0, 0.0);
    for _ in 0..200 {
        let mut world = World::default();
        let sequence = moves(500).new_tree(&mut runner).map_err(anyhow::Error::msg)?.current();
        let actions = Vec::from_iter(sequence.iter().map(|choice| {
            let action = world.plan(choice);
            world.apply(&action);
            action
        }));
        let (mut world, start) = (World::default(), Instant::now());
        actions.iter().for_each(|action| drop(world.apply(action)));
        (steps, seconds) = (steps + actions.len(), seconds + start.elapsed().as_secs_f64());
    }
    println!("\nGenerated sequences of all inputs: {:.0} steps a second", steps as f64 / seconds);
    Ok(())
}
