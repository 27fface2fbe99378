//! What a diff finds.

use std::cmp::Ordering;

use super::versions::Versions;
use super::waiver::Waiver;
use crate::compare_protocol_version;
use crate::rpc::Side;
use crate::wire::RawJson;

/// What has changed between two bundles. `Display` gives the report for people.
#[derive(Debug, Clone, PartialEq)]
pub struct Diff {
    pub(super) versions: Versions<String>,
    /// Some kinds of specification have no place for a version.
    pub(super) has_versions: bool,
    pub(super) findings: Vec<Finding>,
    pub(super) unused_waivers: Vec<Waiver>,
}

/// One change.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Finding {
    /// The kind of change, such as `required-property-added`. These names are stable.
    pub rule: &'static str,
    /// Where it is, such as `Task.status`. A change to a shared type has that type as its place.
    pub place: String,
    /// The change in words.
    pub summary: String,
    /// Every method that reaches the place.
    pub methods: Vec<String>,
    /// What it means for an old client of a new server.
    pub old_clients: Impact,
    /// What it means for a new client of an old server.
    pub new_clients: Impact,
    /// Whether a waiver has accepted it.
    pub waived: bool,
}

/// What a change means for one pairing of client and server.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Impact {
    /// The gravest verdict of any use.
    pub verdict: Verdict,
    /// The catalogs of the methods that break, or may.
    pub callers: Vec<String>,
    /// The proof, where a value breaks.
    pub witness: Option<Witness>,
}

/// How grave a change is.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    /// Everything that was sent is still taken.
    #[default]
    Safe,
    /// Everything still decodes, but may mean something else.
    Warning,
    /// It could be neither shown safe nor shown to break.
    Unknown,
    /// Something that one side sends is refused.
    Breaks,
}

/// A value that its writer's schema takes and its reader's refuses. Both have been checked.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Witness {
    /// The JSON Pointer of the value's schema in the old bundle.
    pub old_schema: String,
    /// The same in the new one.
    pub new_schema: String,
    /// What the value is, such as `params of task/list`.
    pub role: String,
    /// The side that writes it.
    pub writer: Side,
    /// The whole params, result or error data.
    pub value: RawJson,
}

impl Verdict {
    /// `safe`, `warning`, `unknown` or `breaks`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Safe => "safe",
            Self::Warning => "warning",
            Self::Unknown => "unknown",
            Self::Breaks => "breaks",
        }
    }

    pub(super) fn fails(self) -> bool {
        self >= Self::Unknown
    }
}

impl Diff {
    /// The changes, the gravest first. With none, nothing has changed on the wire.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    /// Accepts the findings that `waivers` name.
    #[must_use]
    pub fn waive(mut self, waivers: &[Waiver]) -> Self {
        for waiver in waivers {
            let named = self
                .findings
                .iter_mut()
                .filter(|it| it.rule == waiver.rule && it.place == waiver.place);
            if named.map(|finding| finding.waived = true).count() == 0 {
                self.unused_waivers.push(waiver.clone());
            }
        }
        self
    }

    /// Whether clients built on the old bundle keep working with a server on the new one, apart
    /// from what is waived. What cannot be decided counts as a no.
    pub fn old_clients_work(&self) -> bool {
        self.findings.iter().all(|it| it.waived || !it.old_clients.verdict.fails())
    }

    /// Whether clients built on the new bundle work with a server on the old one. Waivers do not count.
    pub fn new_clients_work(&self) -> bool {
        self.findings.iter().all(|it| !it.new_clients.verdict.fails())
    }

    /// Whether old clients break, waived or not, while the version has not risen to tell them.
    pub fn needs_higher_version(&self) -> bool {
        // A date is numbers with dashes between them. Of versions with words, any other is a later one.
        let Versions { old, new } = self.versions.as_ref().map(|it| it.replace('-', "."));
        let has_risen = compare_protocol_version(&new, &old).map_or(new != old, Ordering::is_gt);
        self.has_versions
            && !has_risen
            && self.findings.iter().any(|it| it.old_clients.verdict.fails())
    }
}
