//! Each macro is a shim that hands `$crate` to its procedural macro, so that generated code finds
//! this crate under any name.

#[doc(hidden)]
#[macro_export]
macro_rules! __rpc {
    ($($input:tt)*) => { $crate::__private::macros::rpc! { $crate $($input)* } };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __notification {
    ($($input:tt)*) => { $crate::__private::macros::notification! { $crate $($input)* } };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __entity {
    ($($input:tt)*) => { $crate::__private::macros::entity! { $crate $($input)* } };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __tagged {
    ($($input:tt)*) => { $crate::__private::macros::tagged! { $crate $($input)* } };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __union {
    ($($input:tt)*) => { $crate::__private::macros::union! { $crate $($input)* } };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __brand {
    ($($input:tt)*) => { $crate::__private::macros::brand! { $crate $($input)* } };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __string_enum {
    ($($input:tt)*) => { $crate::__private::macros::string_enum! { $crate $($input)* } };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __int_enum {
    ($($input:tt)*) => { $crate::__private::macros::int_enum! { $crate $($input)* } };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __error {
    ($($input:tt)*) => { $crate::__private::macros::error! { $crate $($input)* } };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __error_set {
    ($($input:tt)*) => { $crate::__private::macros::error_set! { $crate $($input)* } };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __layers {
    ($($input:tt)*) => { $crate::__private::macros::layers! { $crate $($input)* } };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __declare {
    ($($input:tt)*) => { $crate::__private::macros::declare! { $crate $($input)* } };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __protocol {
    ($($input:tt)*) => { $crate::__private::macros::protocol! { $crate $($input)* } };
}
