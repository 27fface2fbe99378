//! What there is to say about a specification's text.

use std::fmt;

use crate::text::printable;

/// Why a specification could not be read.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct SpecError {
    /// The file that is at fault. It is empty for a text that was not read from one.
    pub file: String,
    /// The JSON Pointer of the fault within that file.
    pub pointer: String,
    /// What is wrong there.
    pub cause: String,
}

impl fmt::Display for SpecError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = [&self.file, &self.pointer, &self.cause];
        let parts = parts.into_iter().filter(|it| !it.is_empty()).map(|it| printable(it));
        f.write_str(&Vec::from_iter(parts).join(": "))
    }
}

impl std::error::Error for SpecError {}

/// Something that a specification asks for and that is not enforced, with each place that asks for it.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Warning {
    /// What is not enforced, and why.
    pub cause: String,
    /// Its places. In a specification's text, each is a file, a `#` and a JSON Pointer.
    pub places: Vec<String>,
}

impl Warning {
    /// Makes one warning for each cause, in the order in which the causes first come.
    pub(crate) fn gather(remarks: impl IntoIterator<Item = (String, String)>) -> Vec<Self> {
        let (mut warnings, mut index_of) = (Vec::<Self>::new(), std::collections::HashMap::new());
        for (cause, place) in remarks {
            let index = *index_of.entry(cause.clone()).or_insert(warnings.len());
            match warnings.get_mut(index) {
                Some(warning) => warning.places.push(place),
                None => warnings.push(Self { cause, places: vec![place] }),
            }
        }
        for warning in &mut warnings {
            warning.places.sort();
            warning.places.dedup();
        }
        warnings
    }
}

/// The cause and the first few places. With `{:#}` it has all the places, one to a line.
impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const FEW: usize = 3;
        let shown = if f.alternate() { self.places.len() } else { self.places.len().min(FEW) };
        f.write_str(&printable(&self.cause))?;
        self.places[..shown].iter().try_for_each(|it| write!(f, "\n  at {}", printable(it)))?;
        match self.places.len() - shown {
            0 => Ok(()),
            more => write!(f, "\n  and {more} more"),
        }
    }
}
