//! What a brand wraps: a value that has passed the brand's check.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::OnceLock;

use super::named::About;
use super::shape::{Named, Outline};
use super::traits::Scalar;
use super::{DateTime, Float, Invalid, JsonNumber, Reader, Shape, Text, Uri, Wire, Writer};

pub trait Brand: Sized {
    type Base: Scalar;
    const NAME: &'static str;
    const SECRET: bool;
    /// Whether `check` can fail.
    const REFINED: bool;
    const PATTERN: Option<&'static str> = None;
    const MIN: Option<f64> = None;
    const MAX: Option<f64> = None;

    fn check(_base: &Self::Base) -> Result<(), Invalid> {
        Ok(())
    }
}

pub const fn brand_shape<B: Brand + Wire>(about: About) -> Shape {
    let named = Named::new::<B>(about, Outline::Other, || const { &refined::<B>() });
    Shape::Named(Named { secret: B::SECRET, ..named })
}

/// A brand's base, with the brand's own constraints.
const fn refined<B: Brand>() -> Shape {
    if let Shape::Text { min, max, format, .. } = *B::Base::SHAPE {
        Shape::Text { min, max, format, pattern: B::PATTERN }
    } else if let Shape::Float { .. } = B::Base::SHAPE {
        Shape::Float { min: B::MIN, max: B::MAX }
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

#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot have `min` or `max`",
    note = "these keys are for `Float`; other types carry their bounds, as in `Int<1, 99>` or `Text<1, 99>`"
)]
pub trait Bounded {
    fn within(&self, min: Option<f64>, max: Option<f64>) -> Result<(), Invalid>;
}

#[diagnostic::do_not_recommend]
impl Bounded for Float {
    fn within(&self, min: Option<f64>, max: Option<f64>) -> Result<(), Invalid> {
        let shown = |number: f64| Float::new(number).map(JsonNumber::from);
        let expected = match (min, max) {
            (Some(min), _) if self.get() < min => format!("a number of at least {}", shown(min)?),
            (_, Some(max)) if self.get() > max => format!("a number of at most {}", shown(max)?),
            _ => return Ok(()),
        };
        Err(Invalid::of_number(expected, JsonNumber::from(*self)))
    }
}
