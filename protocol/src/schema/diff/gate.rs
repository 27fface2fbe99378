//! The diff as a test.

use std::error::Error;
use std::io::ErrorKind;
use std::path::Path;

use super::{Waiver, diff};
use crate::rpc::Protocol;
use crate::schema::Bundle;

const UPDATE: &str = "MOLTZAP_UPDATE";

/// Fails a test if the protocol `P` breaks the peers of the bundle at `path`, or if that file is
/// stale.
///
/// With the environment variable `MOLTZAP_UPDATE` set, it writes the file, unless there is a break.
/// Waivers are read from beside it: `protocol.waivers.json` for `protocol.json`.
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
    let mut state = "does not exist".to_owned();
    if let Some(text) = read(path)? {
        let committed: Bundle = text.parse()?;
        if committed == current {
            return Ok(());
        }
        let list = path.with_extension("waivers.json");
        let waivers = read(&list)?.map(|text| Waiver::parse_list(&text)).transpose();
        let waivers = waivers.map_err(|fault| format!("{}: {fault}", list.display()))?;
        let changes = diff(&committed, &current).waive(&waivers.unwrap_or_default());
        if !changes.old_clients_work() {
            let form =
                r#"{"format": 1, "waivers": [{"rule": "..", "place": "..", "reason": ".."}]}"#;
            return Err(format!(
                "its peers would break.\n\n{changes}\nTo accept that, put {form} in {}",
                list.display()
            )
            .into());
        }
        state = format!("is stale.\n\n{changes}\n");
    }
    match std::env::var_os(UPDATE) {
        Some(_) => Ok(std::fs::write(path, current.to_string())?),
        None => {
            Err(format!("this bundle {state} To write it, run this test with {UPDATE}=1.").into())
        }
    }
}

fn read(path: &Path) -> std::io::Result<Option<String>> {
    match std::fs::read_to_string(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        text => text.map(Some),
    }
}
