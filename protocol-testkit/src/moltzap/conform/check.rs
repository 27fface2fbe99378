//! One named check, ours or a user's.

use std::error::Error;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use futures_util::future::{BoxFuture, FutureExt};
use moltzap_protocol::model::Correction;

use super::departure::Departure;
use super::subject::Subject;

/// One named check.
#[derive(Clone)]
#[non_exhaustive]
pub struct Check {
    /// Its name.
    pub name: &'static str,
    /// What it shows.
    pub about: &'static str,
    /// The corrections that it rests on.
    pub corrections: Vec<Correction>,
    pub(super) procedure: Procedure,
}

#[derive(Clone)]
pub(super) enum Procedure {
    /// The script with this index.
    Script(usize),
    GeneratedSequences,
    Own(Arc<dyn Fn(Subject) -> BoxFuture<'static, Result<(), Departure>> + Send + Sync>),
}

/// How a check of your own ends. It may also fail with a panic, as from `assert_eq!`.
pub type Verdict = Result<(), Box<dyn Error + Send + Sync>>;

impl Check {
    /// A check of your own, for [`Options::checks`](super::Options::checks). `about` says what it expects.
    pub fn new<F>(
        name: &'static str,
        about: &'static str,
        check: impl Fn(Subject) -> F + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = Verdict> + Send + 'static,
    {
        let judge = move |ended: std::thread::Result<Verdict>| {
            let cause = match ended {
                Ok(Ok(())) => return Ok(()),
                Ok(Err(error)) => error.to_string(),
                Err(panic) => {
                    let text = panic.downcast_ref::<String>().map(String::as_str);
                    text.or(panic.downcast_ref().copied()).unwrap_or("a panic").to_owned()
                }
            };
            Err(Departure::new(about, cause).with_short_names(&[]))
        };
        let run = move |subject| AssertUnwindSafe(check(subject)).catch_unwind().map(judge).boxed();
        Self { name, about, corrections: Vec::new(), procedure: Procedure::Own(Arc::new(run)) }
    }

    pub(super) fn is_called(&self, name: &str) -> bool {
        self.name == name || self.corrections.iter().any(|correction| correction.as_str() == name)
    }
}

impl std::fmt::Debug for Check {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Check").field(&self.name).finish()
    }
}
