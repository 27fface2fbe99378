//! What a brand wraps: a value that has passed the brand's check.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::OnceLock;

use super::named::About;
use super::shape::{Bounds, Named};
use super::traits::Scalar;
use super::{DateTime, Float, Int, Invalid, JsonNumber, Reader, Shape, Text, Uri, Wire, Writer};

pub trait Brand: Sized {
    type Base: Scalar;
    const NAME: &'static str;
    const SECRET: bool;
    /// Whether `check` can fail.
    const REFINED: bool;
    const PATTERN: Option<&'static str> = None;
    const BOUNDS: Option<&'static Bounds> = None;

    fn check(_base: &Self::Base) -> Result<(), Invalid> {
        Ok(())
    }
}

pub const fn brand_shape<B: Brand + Wire>(about: About) -> Shape {
    let named = Named::new::<B>(about, B::Base::SHAPE.kinds(), || const { &refined::<B>() });
    Shape::Named(Named { secret: B::SECRET, ..named })
}

/// A brand's base, with the brand's own constraints.
const fn refined<B: Brand>() -> Shape {
    if let Shape::Text { min, max, format, .. } = *B::Base::SHAPE {
        Shape::Text { min, max, format, pattern: B::PATTERN }
    } else if let Some(bounds) = B::BOUNDS {
        Shape::Bounded(B::Base::SHAPE, bounds)
    } else {
        *B::Base::SHAPE
    }
}

/// The field is private to this module, so not even the module that declares `B` can skip its check.
pub struct Checked<B: Brand>(B::Base);

impl<B: Brand> Checked<B> {
    pub const BASE: &'static Shape = B::Base::SHAPE;

    pub const fn unrefined(base: B::Base) -> Self {
        assert!(!B::REFINED, "a brand with a pattern or bounds must be checked");
        Self(base)
    }

    #[inline]
    pub fn new(base: B::Base) -> Result<Self, Invalid> {
        Self::admit(Ok(base))
    }

    pub fn parse(text: &str) -> Result<Self, Invalid> {
        Self::admit(B::Base::parse(text))
    }

    pub fn convert<T>(raw: T) -> Result<Self, Invalid>
    where
        B::Base: TryFrom<T, Error = Invalid>,
    {
        Self::admit(raw.try_into())
    }

    #[inline]
    pub fn read(reader: &mut Reader<'_>) -> Result<Self, Invalid> {
        Self::admit(B::Base::read(reader))
    }

    #[inline]
    pub fn write(&self, writer: &mut Writer) {
        self.0.write(writer);
    }

    pub const fn get(&self) -> &B::Base {
        &self.0
    }

    pub fn into_inner(self) -> B::Base {
        self.0
    }

    #[inline(always)]
    fn admit(base: Result<B::Base, Invalid>) -> Result<Self, Invalid> {
        let checked = base.and_then(|base| B::check(&base).map(|()| Self(base)));
        if B::SECRET { checked.map_err(Invalid::redacted) } else { checked }
    }
}

impl<B: Brand> Clone for Checked<B> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<B: Brand<Base: Copy>> Copy for Checked<B> {}

impl<B: Brand> PartialEq for Checked<B> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<B: Brand> Eq for Checked<B> {}

impl<B: Brand> PartialOrd for Checked<B> {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl<B: Brand> Ord for Checked<B> {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        self.0.cmp(&other.0)
    }
}

impl<B: Brand> Hash for Checked<B> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl<B: Brand> fmt::Display for Checked<B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.0, f)
    }
}

impl<B: Brand> fmt::Debug for Checked<B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if B::SECRET {
            write!(f, "{}(<redacted>)", B::NAME)
        } else {
            write!(f, "{}({:?})", B::NAME, self.0)
        }
    }
}

/// A pattern that the macro has found valid, compiled on first use.
#[derive(Debug)]
pub struct Pattern {
    source: &'static str,
    compiled: OnceLock<moltzap_protocol_pattern::Pattern>,
}

impl Pattern {
    pub const fn new(source: &'static str) -> Self {
        Self { source, compiled: OnceLock::new() }
    }
}

/// A string that is written as it was read, so that a pattern sees what the schema's would.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot have a `pattern`",
    note = "a pattern needs `String`, `Text`, `Uri` or `DateTime` as its base"
)]
pub trait Patterned: AsRef<str> {
    fn matches(&self, pattern: &Pattern) -> Result<(), Invalid> {
        let compile = || {
            moltzap_protocol_pattern::Pattern::new(pattern.source)
                .expect("`brand!` has compiled this pattern with the same code")
        };
        if pattern.compiled.get_or_init(compile).is_match(self.as_ref()) {
            return Ok(());
        }
        Err(Invalid::of_pattern(pattern.source, self.as_ref()))
    }
}

#[diagnostic::do_not_recommend]
impl Patterned for String {}
#[diagnostic::do_not_recommend]
impl Patterned for Uri {}
#[diagnostic::do_not_recommend]
impl Patterned for DateTime {}
#[diagnostic::do_not_recommend]
impl<const MIN: usize, const MAX: usize> Patterned for Text<MIN, MAX> {}

/// A brand's bounds, which are parsed on first use.
#[derive(Debug)]
pub struct ParsedBounds {
    written: Option<&'static Bounds>,
    rules: OnceLock<Vec<Rule>>,
}

#[derive(Debug)]
struct Rule {
    wording: &'static str,
    operand: JsonNumber,
    holds: fn(&JsonNumber, &JsonNumber) -> bool,
}

impl ParsedBounds {
    pub const fn new(written: Option<&'static Bounds>) -> Self {
        Self { written, rules: OnceLock::new() }
    }

    fn check(&self, number: &JsonNumber) -> Result<(), Invalid> {
        let rule = |written: Option<&str>, wording, holds| {
            Some(Rule { wording, operand: written?.parse().ok()?, holds })
        };
        let rules = |bounds: &Bounds| {
            [
                rule(bounds.min, "a number of at least", JsonNumber::ge),
                rule(bounds.max, "a number of at most", JsonNumber::le),
                rule(bounds.exclusive_min, "a number above", JsonNumber::gt),
                rule(bounds.exclusive_max, "a number below", JsonNumber::lt),
                rule(bounds.multiple_of, "a multiple of", |number, step| {
                    number.decimal().is_multiple_of(step.decimal()) == Some(true)
                }),
            ]
        };
        let rules =
            self.rules.get_or_init(|| self.written.into_iter().flat_map(rules).flatten().collect());
        match rules.iter().find(|rule| !(rule.holds)(number, &rule.operand)) {
            Some(Rule { wording, operand, .. }) => {
                Err(Invalid::of_number(format!("{wording} {operand}"), number))
            }
            None => Ok(()),
        }
    }
}

#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot have bounds such as `min` or `max`",
    note = "these keys are for `Float` and the integers; a string carries its bounds, as in `Text<1, 99>`"
)]
pub trait Bounded {
    fn within(&self, bounds: &ParsedBounds) -> Result<(), Invalid>;
}

macro_rules! bounded {
    ($($number:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl Bounded for $number {
            fn within(&self, bounds: &ParsedBounds) -> Result<(), Invalid> {
                bounds.check(&(*self).into())
            }
        }
    )*};
}
bounded!(Float, i8, i16, i32, i64, u8, u16, u32, u64);

#[diagnostic::do_not_recommend]
impl<const MIN: i64, const MAX: i64> Bounded for Int<MIN, MAX> {
    fn within(&self, bounds: &ParsedBounds) -> Result<(), Invalid> {
        self.get().within(bounds)
    }
}
