//! Where a protocol's frames depart from JSON-RPC 2.0.

/// The rules of a protocol's frames. They are JSON-RPC 2.0's unless its `protocol!` says otherwise.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Dialect {
    takes_numeric_ids: bool,
    /// A bit for each departure.
    departures: u8,
}

/// One way to depart from JSON-RPC 2.0: an item of `departures = [..]` in `protocol!`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Departure {
    /// An array is no frame.
    NoBatches,
    /// A frame whose id is `null` does not decode, although a server may write one.
    NoNullIds,
    /// A bad notification or response is answered too, and a reply has an id only if the request's
    /// envelope was sound.
    AnswerEveryBadFrame,
    /// A notification decodes whichever side has sent it.
    DecodeNotificationsOfBothSides,
}

impl Departure {
    /// Every one.
    pub const ALL: [Self; 4] = [
        Self::NoBatches,
        Self::NoNullIds,
        Self::AnswerEveryBadFrame,
        Self::DecodeNotificationsOfBothSides,
    ];

    const fn bit(self) -> u8 {
        1 << self as u8
    }
}

/// Its name, as it is written in `protocol!` and in a bundle.
impl std::fmt::Display for Departure {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        std::fmt::Debug::fmt(self, f)
    }
}

impl Dialect {
    /// JSON-RPC 2.0 as it is specified.
    pub const STANDARD: Self = Self { takes_numeric_ids: true, departures: 0 };

    /// Whether a request's id may be something else than a string.
    pub const fn takes_numeric_ids(self) -> bool {
        self.takes_numeric_ids
    }

    /// Whether it departs from JSON-RPC in that way.
    pub const fn has(self, departure: Departure) -> bool {
        self.departures & departure.bit() != 0
    }

    /// The ways in which it departs from JSON-RPC.
    pub fn departures(self) -> impl Iterator<Item = Departure> {
        Departure::ALL.into_iter().filter(move |departure| self.has(*departure))
    }

    /// The same dialect, with each setting that is given.
    pub(crate) const fn with(
        mut self,
        takes_numeric_ids: Option<bool>,
        departures: Option<&[Departure]>,
    ) -> Self {
        if let Some(takes_numeric_ids) = takes_numeric_ids {
            self.takes_numeric_ids = takes_numeric_ids;
        }
        if let Some(mut departures) = departures {
            self.departures = 0;
            while let [departure, rest @ ..] = departures {
                self.departures |= departure.bit();
                departures = rest;
            }
        }
        self
    }
}
