//! Things that exist once for the old version and once for the new.

use std::ops::{Index, IndexMut};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Version {
    Old,
    New,
}

impl Version {
    pub(super) const BOTH: [Self; 2] = [Self::Old, Self::New];

    pub(super) const fn other(self) -> Self {
        self.pick(Self::New, Self::Old)
    }

    pub(super) const fn pick<T: Copy>(self, if_old: T, if_new: T) -> T {
        match self {
            Self::Old => if_old,
            Self::New => if_new,
        }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Versions<T> {
    pub(super) old: T,
    pub(super) new: T,
}

impl<T> Versions<T> {
    pub(super) fn from_fn(mut make: impl FnMut(Version) -> T) -> Self {
        Self { old: make(Version::Old), new: make(Version::New) }
    }

    /// `own` for `version`, and `other` for the other one.
    pub(super) fn with(version: Version, own: T, other: T) -> Self {
        match version {
            Version::Old => Self { old: own, new: other },
            Version::New => Self { old: other, new: own },
        }
    }

    pub(super) fn map<U>(self, mut convert: impl FnMut(T) -> U) -> Versions<U> {
        Versions { old: convert(self.old), new: convert(self.new) }
    }

    pub(super) const fn as_ref(&self) -> Versions<&T> {
        Versions { old: &self.old, new: &self.new }
    }
}

impl Versions<bool> {
    /// The version of which it is true, if it is true of just one.
    pub(super) const fn only(self) -> Option<Version> {
        match (self.old, self.new) {
            (true, false) => Some(Version::Old),
            (false, true) => Some(Version::New),
            (true, true) | (false, false) => None,
        }
    }
}

impl<T> Index<Version> for Versions<T> {
    type Output = T;

    fn index(&self, version: Version) -> &T {
        version.pick(&self.old, &self.new)
    }
}

impl<T> IndexMut<Version> for Versions<T> {
    fn index_mut(&mut self, version: Version) -> &mut T {
        match version {
            Version::Old => &mut self.old,
            Version::New => &mut self.new,
        }
    }
}
