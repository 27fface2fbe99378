//! Keeps the wire's order among calls whose authorizations take different times.

use tokio::sync::oneshot;

/// The latest turn, which ends after all earlier ones.
#[derive(Default)]
pub(super) struct Turns(Option<oneshot::Receiver<()>>);

/// A place in the order. Dropping it lets the next one go ahead.
pub(super) struct Turn {
    earlier: Option<oneshot::Receiver<()>>,
    _own: oneshot::Sender<()>,
}

impl Turns {
    pub(super) fn next(&mut self) -> Turn {
        let (own, ended) = oneshot::channel();
        Turn { earlier: self.0.replace(ended), _own: own }
    }
}

impl Turn {
    /// Waits for all earlier turns, and ends this one. The next runs in the same task, and so not
    /// before the caller has yielded.
    pub(super) async fn take(mut self) {
        if let Some(earlier) = self.earlier.take() {
            let _dropped = earlier.await;
        }
    }
}
