//! Impls that are the same for every declaration of a kind.

/// `Wire` and the traits of serde and schemars for a declared object. `$kind` is the module that does
/// the work, `structs` or `unions`.
#[doc(hidden)]
#[macro_export]
macro_rules! __object {
    ($rt:ident $kind:ident $which:ident [$($generics:tt)*] $type:ty, $($shape_arguments:tt)*) => {
        impl<$($generics)*> $rt::Wire for $type {
            const SHAPE: &'static $rt::Shape = &$rt::$kind::shape::<Self, $which>($($shape_arguments)*);
            const FORM: &'static $rt::Form = &$rt::$kind::form::<Self, $which>();

            #[inline]
            #[doc(hidden)]
            fn read(__reader: &mut $rt::Reader<'_>) -> $rt::Result<Self, $rt::Invalid> {
                $rt::read_by_slot(__reader)
            }

            fn read_into(__reader: &mut $rt::Reader<'_>, __slot: &mut $rt::Option<Self>) -> $rt::Result<(), $rt::Invalid> {
                $rt::$kind::read::<Self, $which>(__reader, __slot)
            }

            #[inline]
            fn clone_into_slot(&self, __slot: &mut $rt::Option<Self>) {
                $rt::$kind::clone::<Self, $which>(self, __slot)
            }

            #[doc(hidden)]
            fn write(&self, __writer: &mut $rt::Writer) {
                $rt::$kind::write::<Self, $which>(self, __writer)
            }
        }

        $crate::__interop! { $rt [$($generics)*] $type {} }
    };
}

/// `Debug`, `Clone` and `PartialEq` for a declared object. Derives would each add an error to the
/// one about a field that is no wire type.
#[doc(hidden)]
#[macro_export]
macro_rules! __plain_traits {
    ($rt:ident $kind:ident $which:ident $type:ty) => {
        impl $rt::Debug for $type {
            #[inline]
            #[doc(hidden)]
            fn fmt(&self, __formatter: &mut $rt::Formatter<'_>) -> $rt::Shown {
                $rt::$kind::debug::<Self, $which>(self, __formatter)
            }
        }

        impl $rt::Clone for $type {
            #[inline]
            fn clone(&self) -> Self {
                $rt::clone_by_slot(self)
            }
        }

        // Without this mark, clippy would object to a user's `derive(Hash)`.
        #[automatically_derived]
        impl $rt::PartialEq for $type {
            #[inline]
            #[doc(hidden)]
            fn eq(&self, __other: &Self) -> $rt::bool {
                $rt::$kind::are_equal::<Self, $which>(self, __other)
            }
        }
    };
}

/// `FromStr` and `TryFrom<&str>`, given the function that parses.
#[doc(hidden)]
#[macro_export]
macro_rules! __parsable {
    ($type:ty, $parse:expr) => {
        impl ::core::str::FromStr for $type {
            type Err = $crate::__private::Invalid;

            #[doc(hidden)]
            fn from_str(
                __text: &$crate::__private::str,
            ) -> $crate::__private::Result<Self, $crate::__private::Invalid> {
                ($parse)(__text)
            }
        }

        impl ::core::convert::TryFrom<&$crate::__private::str> for $type {
            type Error = $crate::__private::Invalid;

            #[doc(hidden)]
            fn try_from(
                __text: &$crate::__private::str,
            ) -> $crate::__private::Result<Self, $crate::__private::Invalid> {
                __text.parse()
            }
        }
    };
}

/// What every `error!` type has, apart from its data.
#[doc(hidden)]
#[macro_export]
macro_rules! __declared_error {
    ($name:ident, $info:expr) => {
        const _: () = {
            use $crate::__private::parameter as message;
            impl $name {
                /// Replaces the default message.
                #[must_use]
                pub fn with_message(
                    self,
                    message: impl ::core::convert::Into<$crate::__private::String>,
                ) -> Self {
                    Self(self.0.with_message(message))
                }
            }
        };

        #[diagnostic::do_not_recommend]
        impl $crate::__private::DeclaredError for $name {
            const INFO: &'static $crate::__private::ErrorInfo = &$info;

            fn as_wire(&self) -> &$crate::__private::RpcError {
                &self.0
            }

            fn into_wire(self) -> $crate::__private::RpcError {
                self.0
            }

            fn wrap(__error: $crate::__private::RpcError, _: $crate::__private::Seal) -> Self {
                Self(__error)
            }
        }

        impl ::core::ops::Deref for $name {
            type Target = $crate::__private::RpcError;

            fn deref(&self) -> &$crate::__private::RpcError {
                &self.0
            }
        }

        impl ::core::convert::From<$name> for $crate::__private::RpcError {
            #[doc(hidden)]
            fn from(__error: $name) -> Self {
                __error.0
            }
        }

        impl ::core::fmt::Display for $name {
            #[doc(hidden)]
            fn fmt(&self, __f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                ::core::fmt::Display::fmt(&self.0, __f)
            }
        }

        impl ::core::error::Error for $name {}

        impl $crate::__private::Serialize for $name {
            #[doc(hidden)]
            fn serialize<S: $crate::__private::Serializer>(
                &self,
                __serializer: S,
            ) -> $crate::__private::Result<S::Ok, S::Error> {
                $crate::__private::Serialize::serialize(&self.0, __serializer)
            }
        }
    };
}

/// What every union of errors has, given its `Errors` impl. Unions are equal, and are shown, as
/// the errors that they hold.
#[doc(hidden)]
#[macro_export]
macro_rules! __error_union {
    ($rt:ident $name:ident) => {
        impl $rt::Debug for $name {
            #[doc(hidden)]
            fn fmt(&self, __f: &mut $rt::Formatter<'_>) -> $rt::Shown {
                $rt::debug_errors(self, __f)
            }
        }

        impl $rt::Display for $name {
            #[doc(hidden)]
            fn fmt(&self, __f: &mut $rt::Formatter<'_>) -> $rt::Shown {
                $rt::display_errors(self, __f)
            }
        }

        impl $rt::Serialize for $name {
            #[doc(hidden)]
            fn serialize<S: $rt::Serializer>(
                &self,
                __serializer: S,
            ) -> $rt::Result<S::Ok, S::Error> {
                $rt::serialize_errors(self, __serializer)
            }
        }

        impl ::core::clone::Clone for $name {
            fn clone(&self) -> Self {
                $rt::clone_errors(self)
            }
        }

        impl ::core::cmp::PartialEq for $name {
            #[doc(hidden)]
            fn eq(&self, __other: &Self) -> $rt::bool {
                $rt::are_equal_errors(self, __other)
            }
        }

        impl ::core::error::Error for $name {}
    };
}

/// Makes a brand or a string enum a column of sqlx, if this crate has that feature.
#[cfg(feature = "sqlx")]
#[doc(hidden)]
#[macro_export]
macro_rules! __stored_as {
    ($($how:tt)*) => { $crate::__column!($crate::wire::database, [] $($how)*); };
}

#[cfg(not(feature = "sqlx"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __stored_as {
    ($($how:tt)*) => {};
}
