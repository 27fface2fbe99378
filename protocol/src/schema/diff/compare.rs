//! The steps of a diff, in order.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::brands::BRAND_CHANGED;
use super::findings::Diff;
use super::versions::Versions;
use super::walk::Walk;
use super::{judge, methods, unreached, uses};
use crate::schema::bundle::Bundle;

/// Compares two versions of a protocol. The server is taken to upgrade first.
///
/// ```
/// # #[cfg(feature = "moltzap")] {
/// use moltzap_protocol::{catalog::Protocol, schema::{Bundle, diff}};
///
/// let old = Bundle::of::<Protocol>()?;
/// let new: Bundle = old.to_string().replace(r#""maxItems": 10,"#, r#""maxItems": 5,"#).parse()?;
/// let changes = diff(&old, &new);
/// assert!(!changes.old_clients_work());
/// assert_eq!(changes.findings()[0].rule, "bound-tightened");
/// # }
/// # Ok::<(), moltzap_protocol::schema::BundleError>(())
/// ```
pub fn diff(old: &Bundle, new: &Bundle) -> Diff {
    let bundles = Versions { old, new };
    let mut walk = Walk::new(bundles.map(Bundle::graph));
    let uses = uses::gather(bundles, &mut walk);
    walk.finish();
    let is_declared = old.origin().is_none() && new.origin().is_none();
    if is_declared {
        walk.compare_brands();
    }

    let mut findings = methods::compare(bundles);
    findings.extend(unreached::findings(bundles, &mut walk.equality));
    findings.extend(judge::findings(bundles, &walk, &uses));
    // A switch of brands that also loses values is one change, and needs one waiver.
    let failing =
        findings.iter().filter(|it| it.rule != BRAND_CHANGED && it.old_clients.verdict.fails());
    let failing: HashSet<_> = failing.map(|it| it.place.clone()).collect();
    findings.retain(|it| it.rule != BRAND_CHANGED || !failing.contains(&it.place));
    findings.sort_by_cached_key(|it| {
        let gravity = Reverse((it.old_clients.verdict, it.new_clients.verdict));
        (gravity, it.place.clone(), it.rule, it.summary.clone())
    });
    Diff {
        versions: bundles.map(|it| it.protocol_version().to_owned()),
        has_versions: is_declared || old.protocol_version() != "0",
        findings,
        unused_waivers: Vec::new(),
    }
}
