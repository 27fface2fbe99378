//! Generated sequences, and the shrinking of one that fails.

use std::time::{Duration, Instant};

use moltzap_protocol::rpc::Catalog;

use super::Departure;
use super::session::Session;
use super::target::Target;
use crate::world::{Action, Move};

const STEPS: usize = 120;

/// How long to look for a shorter sequence.
const SHRINKING: Duration = Duration::from_secs(10);

/// While shrinking, a frame is waited for only this long. The result is confirmed in full.
const HASTE: Duration = Duration::from_millis(200);

pub(super) async fn run(target: &Target<'_>) -> Result<(), Departure> {
    let random = &mut fastrand::Rng::with_seed(target.options.seed);
    for _ in 0..target.options.size {
        let moves =
            Vec::from_iter((0..STEPS).map(|_| Move(std::array::from_fn(|_| random.u16(..)))));
        let mut session = Session::new(target, target.options.timeout);
        for (index, choice) in moves.iter().enumerate() {
            let action = session.world.plan(choice);
            if let Err(departure) = session.step(&action).await {
                let original = session.tell(departure);
                return Err(shrink(target, &moves[..=index]).await.unwrap_or(original));
            }
        }
    }
    Ok(())
}

/// Takes ever smaller runs of steps out, for as long as the rest still fails.
///
/// Leaving a move out would change what the later ones mean. So each is planned as it was, in a
/// world that plays them all, and only those that are kept reach the server.
async fn shrink(target: &Target<'_>, moves: &[Move]) -> Option<Departure> {
    let (mut kept, deadline) = (vec![true; moves.len()], Instant::now() + SHRINKING);
    let mut width = moves.len().div_ceil(2);
    while width > 0 && Instant::now() < deadline {
        let indices = Vec::from_iter((0..moves.len() - 1).filter(|index| kept[*index]));
        for run in indices.rchunks(width).take_while(|_| Instant::now() < deadline) {
            let mut trial = kept.clone();
            run.iter().for_each(|index| trial[*index] = false);
            if replay(target, moves, &trial, HASTE.min(target.options.timeout)).await.is_some() {
                kept = trial;
            }
        }
        width /= 2;
    }
    replay(target, moves, &kept, target.options.timeout).await
}

async fn replay(
    target: &Target<'_>,
    moves: &[Move],
    kept: &[bool],
    timeout: Duration,
) -> Option<Departure> {
    let mut session = Session::new(target, timeout);
    let mut full = session.world.clone();
    for (choice, is_kept) in moves.iter().zip(kept) {
        let (action, mut ahead) = (full.plan(choice), full.clone());
        let ids = full.fresh_ids();
        let corrections = super::session::foresee(&mut ahead, &action, ids).effects.corrections;
        if corrections.iter().any(|it| target.options.skips(*it)) {
            continue;
        }
        let action = is_kept.then(|| session.counterpart(&full, action)).flatten();
        session.world.follow(&full);
        full = ahead;
        if let Some(action) = action
            && let Err(departure) = session.step(&action).await
        {
            return Some(session.tell(departure));
        }
    }
    None
}

impl Session<'_> {
    /// An action of the world `full`, in this session's. An answer needs its callback.
    fn counterpart(&self, full: &crate::world::World, action: Action) -> Option<Action> {
        let rename = |raw: &moltzap_protocol::wire::RawJson| {
            self.canon.adopted(&crate::moltzap::tree::json(raw)).to_string().parse().ok()
        };
        Some(match action {
            Action::Call(from, call) => Action::Call(
                from,
                Catalog::from_parts(call.method(), &rename(&call.params())?)?.ok()?,
            ),
            Action::Answer(from, id, answer) => {
                let made_at = full.callbacks.get(&id)?.2;
                let (id, _) = self
                    .world
                    .callbacks
                    .iter()
                    .find(|(_, (to, _, step))| *to == from && *step == made_at)?;
                Action::Answer(
                    from,
                    *id,
                    if let Ok(result) = answer { Ok(rename(&result)?) } else { answer },
                )
            }
            other => other,
        })
    }
}
