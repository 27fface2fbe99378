//! How `probe` and `conform` give their results.

use std::path::PathBuf;

use moltzap_protocol_tools::report::Sheet;

use crate::outcome::{Outcome, Stop, Verdict, print};

#[derive(clap::Args)]
pub struct Output {
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    /// Also write a JUnit report
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
}

impl Output {
    pub fn deliver(&self, sheet: &Sheet) -> Outcome {
        print(if self.json { sheet.to_json() } else { sheet.to_string() })?;
        if let Some(path) = &self.junit {
            let unwritable =
                |error| Stop::because(format!("cannot write {}: {error}", path.display()));
            std::fs::write(path, sheet.to_junit()).map_err(unwritable)?;
        }
        Ok(Verdict::good_if(sheet.conforms()))
    }
}
