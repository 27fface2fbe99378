//! What all checked strings have in common.

/// The usual traits of a checked string, given its `new(&str)` and `as_str`.
macro_rules! string_traits {
    ([$($generics:tt)*] $type:ty) => {
        impl<$($generics)*> std::str::FromStr for $type {
            type Err = crate::wire::Invalid;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                Self::new(text)
            }
        }

        impl<$($generics)*> TryFrom<&str> for $type {
            type Error = crate::wire::Invalid;

            fn try_from(text: &str) -> Result<Self, Self::Error> {
                Self::new(text)
            }
        }

        impl<$($generics)*> TryFrom<String> for $type {
            type Error = crate::wire::Invalid;

            fn try_from(text: String) -> Result<Self, Self::Error> {
                Self::new(text)
            }
        }

        impl<$($generics)*> From<$type> for String {
            fn from(value: $type) -> Self {
                value.0.into()
            }
        }

        impl<$($generics)*> std::ops::Deref for $type {
            type Target = str;

            fn deref(&self) -> &str {
                self.as_str()
            }
        }

        impl<$($generics)*> AsRef<str> for $type {
            fn as_ref(&self) -> &str {
                self.as_str()
            }
        }

        impl<$($generics)*> PartialEq<str> for $type {
            fn eq(&self, other: &str) -> bool {
                self.as_str() == other
            }
        }

        impl<$($generics)*> PartialEq<&str> for $type {
            fn eq(&self, other: &&str) -> bool {
                self.as_str() == *other
            }
        }

        impl<$($generics)*> std::fmt::Display for $type {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.as_str())
            }
        }

        impl<$($generics)*> std::fmt::Debug for $type {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                std::fmt::Debug::fmt(self.as_str(), f)
            }
        }

        impl<$($generics)*> crate::wire::traits::Scalar for $type {
            fn parse(text: &str) -> Result<Self, crate::wire::Invalid> {
                Self::new(text)
            }
        }

        impl<$($generics)*> crate::wire::MapKey for $type {}
    };
}
pub(super) use string_traits;
