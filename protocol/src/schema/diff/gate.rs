//! The diff as a test.

use std::collections::BTreeMap;
use std::error::Error;
use std::path::{Path, PathBuf};

use serde_json::json;

use super::compare::diff;
use super::waiver::Waiver;
use super::waiver::stored::WaiverList;
use crate::rpc::Protocol;
use crate::schema::{Bundle, file, print};
use crate::wire::{Int, Wire};

const UPDATE: &str = "MOLTZAP_UPDATE";

/// Fails a test if the protocol `P` breaks the peers of the bundle at `path`, or if that file is
/// stale.
///
/// With the environment variable `MOLTZAP_UPDATE` set, it writes the file, unless there is a break.
/// Waivers are read from beside it: `protocol.waivers.json` for `protocol.json`. Writing the
/// bundle marks them as spent, so that each lets only one change through.
///
/// ```no_run
/// # moltzap_protocol::protocol! { modules = [], catalogs = { Server = [client] } }
/// # fn main() {
/// moltzap_protocol::schema::assert_compatible::<Protocol>("protocol.json");
/// # }
/// ```
#[track_caller]
pub fn assert_compatible<P: Protocol>(path: impl AsRef<Path>) {
    if let Err(cause) = gate::<P>(path.as_ref()) {
        panic!("{}: {cause}", path.as_ref().display());
    }
}

fn gate<P: Protocol>(path: &Path) -> Result<(), Box<dyn Error>> {
    let current = Bundle::of::<P>()?;
    let committed = file::read(path)?.map(|text| text.parse::<Bundle>()).transpose()?;
    let waivers = WaiverFile::open(path.with_extension("waivers.json"))?;
    let may_write = std::env::var_os(UPDATE).is_some_and(|value| !value.is_empty() && value != "0");
    let is_current =
        |it: &Bundle| if may_write { *it == current } else { says_the_same(it, &current) };
    if !committed.as_ref().is_some_and(is_current) {
        let changes =
            committed.map(|committed| diff(&committed, &current).waive(&waivers.unspent()));
        match changes {
            Some(changes) if !changes.old_clients_work() => {
                let failing = changes
                    .findings()
                    .iter()
                    .filter(|it| !it.waived && it.old_clients.verdict.fails());
                let waivers_needed =
                    failing.map(|it| json!({ "rule": it.rule, "place": it.place, "reason": "" }));
                let list = json!({ "format": 1, "waivers": Vec::from_iter(waivers_needed) });
                let advice = format!(
                    "A higher version tells peers of a break, but does not accept it. To accept it, put this in {}, with your reasons:\n{list}",
                    waivers.path.display()
                );
                return Err(format!("its peers would break.\n\n{changes}\n{advice}").into());
            }
            _ if may_write => std::fs::write(path, current.to_string())?,
            changes => {
                let state = changes
                    .map_or("does not exist. ".to_owned(), |it| format!("is stale.\n\n{it}\n"));
                return Err(format!(
                    "this bundle {state}To write it, run this test with {UPDATE}=1."
                )
                .into());
            }
        }
    }
    if may_write { waivers.spend() } else { Ok(()) }
}

/// A bundle may leave `departures` out, and then says nothing about them.
fn says_the_same(committed: &Bundle, current: &Bundle) -> bool {
    let is_compared = |key: &str| key != "departures" || committed.0.departures.is_some();
    let members = |bundle: &Bundle| {
        let members = bundle.document().as_object().unwrap_or_default().iter();
        BTreeMap::from_iter(
            members
                .filter(|it| is_compared(it.key()))
                .map(|it| (it.key().to_owned(), it.value().clone())),
        )
    };
    members(committed) == members(current)
}

struct WaiverFile {
    path: PathBuf,
    list: WaiverList,
}

impl WaiverFile {
    /// A file that does not exist waives nothing.
    fn open(path: PathBuf) -> Result<Self, String> {
        let read = || -> Result<_, Box<dyn Error>> {
            Ok(file::read(&path)?.map(|it| file::parse(&it)).transpose()?)
        };
        let list = read().map_err(|cause| format!("{}: {cause}", path.display()))?;
        Ok(Self { path, list: list.unwrap_or_else(|| WaiverList::new(Int::of::<1>(), Vec::new())) })
    }

    fn unspent(&self) -> Vec<Waiver> {
        let unspent = self.list.waivers.iter().filter(|entry| entry.spent != Some(true));
        unspent.map(|entry| Waiver::new(&entry.rule, &entry.place)).collect()
    }

    /// The bundle that the waivers spoke of is gone. Left as they are, they would let the next
    /// change of the same kind through.
    fn spend(mut self) -> Result<(), Box<dyn Error>> {
        if !self.unspent().is_empty() {
            self.list.waivers.iter_mut().for_each(|entry| entry.spent = Some(true));
            let document = self.list.to_json()?.parse()?;
            std::fs::write(&self.path, print::pretty(&document, &[]))?;
        }
        Ok(())
    }
}
