//! Closed sets of methods, and the protocol that they make up.

use std::any::Any;
use std::fmt::Debug;

use super::{Departure, Dialect, ErrorInfo, Errors, MethodInfo, params};
use crate::wire::{DEFAULT_DEPTH, Invalid, RawJson, Reader, Shape, Wire, Writer};

/// A closed enum with a variant per method, each holding that method's params.
/// [`protocol!`](crate::protocol!) generates these.
pub trait Catalog: Debug + Clone + PartialEq + Send + Sync + 'static {
    /// The catalog as data.
    const INFO: &'static CatalogInfo;

    /// The method of this value.
    fn info(&self) -> &'static MethodInfo {
        self.parts().0
    }

    /// The name of this value's method.
    fn method(&self) -> &'static str {
        self.info().name
    }

    /// This value's params.
    fn params(&self) -> RawJson {
        RawJson::written(|writer| self.parts().1.write_to(writer))
    }

    /// The value for a method's name and params, or `None` if the catalog has no such method.
    /// Params that are `null` count as left out.
    fn from_parts(method: &str, params: &RawJson) -> Option<Result<Self, Invalid>> {
        Self::INFO.find(method)?;
        params.read_with(|reader| read_params(method, reader)).transpose()
    }

    /// As [`Self::from_parts`], for params that are JSON text.
    fn from_json(method: &str, params: &str) -> Option<Result<Self, Invalid>> {
        Self::INFO.find(method)?;
        let mut reader = Reader::new(params, DEFAULT_DEPTH);
        reader.document(|reader| read_params(method, reader)).transpose()
    }

    #[doc(hidden)]
    fn read(method: &str, reader: &mut Reader<'_>) -> Option<Result<Self, Invalid>>;

    #[doc(hidden)]
    fn parts(&self) -> (&'static MethodInfo, &dyn AnyParams);
}

fn read_params<K: Catalog>(method: &str, reader: &mut Reader<'_>) -> Result<Option<K>, Invalid> {
    params::given_or_absent(reader, |reader| K::read(method, reader)).transpose()
}

/// The params of whichever method.
#[doc(hidden)]
pub trait AnyParams: Any + Debug {
    fn write_to(&self, writer: &mut Writer);

    fn equals(&self, other: &dyn AnyParams) -> bool;

    fn are_none(&self) -> bool;
}

impl<T: Wire> AnyParams for T {
    fn write_to(&self, writer: &mut Writer) {
        self.write(writer);
    }

    fn equals(&self, other: &dyn AnyParams) -> bool {
        (other as &dyn Any).downcast_ref() == Some(self)
    }

    fn are_none(&self) -> bool {
        params::are_none::<T>()
    }
}

/// A catalog of what some kind of client may call. A typed client is named by one.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a client's catalog",
    note = "name a catalog from `protocol!` whose callers are clients"
)]
pub trait Caller: Catalog {
    /// The protocol that it belongs to.
    type Protocol: Protocol;
}

/// Holds for a catalog and each method in it.
#[diagnostic::on_unimplemented(
    message = "`{M}` is not in the catalog `{Self}`",
    label = "this caller may not call that method",
    note = "a method is in the catalogs that list its `caller`; use a client of one of those"
)]
pub trait Has<M> {}

/// Holds for a notification and whoever may send it: a client's catalog, or for the server the
/// protocol itself.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not send the notification `{M}`",
    note = "a notification is sent by its `caller`, which is `server` unless it names another"
)]
pub trait Notifies<M> {}

/// A whole protocol. [`protocol!`](crate::protocol!) generates a type named `Protocol` for it.
pub trait Protocol: Send + Sync + 'static {
    /// The protocol as data.
    const INFO: &'static ProtocolInfo;
    /// Its version.
    const VERSION: &'static str = Self::INFO.version;
    /// Every call that any client makes.
    type ClientCall: Catalog;
    /// Every call that the server makes.
    type ServerCall: Catalog;
    /// Every notification that a client sends. With `Name = notifications`, the one enum of both sides.
    type ClientNotification: Catalog;
    /// Every notification that the server sends. With `Name = notifications`, the one enum of both sides.
    type ServerNotification: Catalog;
    /// Every declared error.
    type Errors: Errors;
}

/// Holds for a protocol and itself, and for each protocol that it extends.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not extend `{Base}`",
    note = "name that protocol's module after `extends =` in `protocol!`"
)]
pub trait Extends<Base>: Protocol {}

impl<P: Protocol> Extends<P> for P {}

/// A catalog as data.
#[derive(Debug)]
pub struct CatalogInfo {
    name: &'static str,
    callers: &'static [&'static str],
    /// Sorted by name.
    own: &'static [MethodInfo],
    base: Option<&'static CatalogInfo>,
}

impl CatalogInfo {
    #[doc(hidden)]
    pub const fn new(
        name: &'static str,
        callers: &'static [&'static str],
        own: &'static [MethodInfo],
        base: Option<&'static Self>,
    ) -> Self {
        Self { name, callers, own, base }
    }

    /// Its name in the bundle.
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// The callers whose calls it has.
    pub const fn callers(&self) -> &'static [&'static str] {
        self.callers
    }

    /// Its methods, sorted by name.
    pub fn methods(&self) -> Vec<&'static MethodInfo> {
        let mut methods = self.base.map(Self::methods).unwrap_or_default();
        methods.extend(self.own);
        methods.sort_by_key(|method| method.name);
        methods
    }

    /// The method of that name.
    pub fn find(&self, name: &str) -> Option<&'static MethodInfo> {
        match self.own.binary_search_by_key(&name, |method| method.name) {
            Ok(index) => Some(&self.own[index]),
            Err(_) => self.base?.find(name),
        }
    }

    #[doc(hidden)]
    pub const fn own(&self, index: usize) -> &'static MethodInfo {
        &self.own[index]
    }
}

/// A protocol as data.
#[derive(Debug)]
pub struct ProtocolInfo {
    pub(crate) name: &'static str,
    pub(crate) version: &'static str,
    dialect: Dialect,
    pub(crate) catalogs: &'static [&'static CatalogInfo],
    pub(crate) errors: &'static [&'static ErrorInfo],
    pub(crate) types: &'static [&'static Shape],
    bases: &'static [&'static ProtocolInfo],
}

/// The settings that a `protocol!` has given. One that is left out is its first base's, or else the default.
#[doc(hidden)]
#[derive(Debug)]
pub struct Choices {
    pub name: Option<&'static str>,
    pub version: Option<&'static str>,
    pub numeric_ids: Option<bool>,
    pub departures: Option<&'static [Departure]>,
}

impl ProtocolInfo {
    const DEFAULT: Self = Self {
        name: "Protocol",
        version: "0",
        dialect: Dialect::STANDARD,
        catalogs: &[],
        errors: &[],
        types: &[],
        bases: &[],
    };

    /// `catalogs` and `errors` include the inherited ones.
    #[doc(hidden)]
    pub const fn new(
        Choices { name, version, numeric_ids, departures }: Choices,
        catalogs: &'static [&'static CatalogInfo],
        errors: &'static [&'static ErrorInfo],
        types: &'static [&'static Shape],
        bases: &'static [&'static Self],
    ) -> Self {
        let inherited = if let [first, ..] = bases { first } else { &Self::DEFAULT };
        Self {
            name: if let Some(name) = name { name } else { inherited.name },
            version: if let Some(version) = version { version } else { inherited.version },
            dialect: inherited.dialect.with(numeric_ids, departures),
            catalogs,
            errors,
            types,
            bases,
        }
    }

    /// Its version.
    pub const fn version(&self) -> &'static str {
        self.version
    }

    /// The rules of its frames.
    pub const fn dialect(&self) -> Dialect {
        self.dialect
    }

    /// Its name, for the titles of exports.
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// Its catalogs, sorted by name.
    pub fn catalogs(&self) -> Vec<&'static CatalogInfo> {
        let mut catalogs = self.catalogs.to_vec();
        catalogs.sort_by_key(|catalog| catalog.name);
        catalogs
    }

    /// Its methods and notifications, sorted by name.
    pub fn methods(&self) -> Vec<&'static MethodInfo> {
        let mut methods: Vec<_> = self.catalogs().iter().flat_map(|it| it.methods()).collect();
        methods.sort_by_key(|method| (method.name, method.result.is_none()));
        methods.dedup_by_key(|method| (method.name, method.result.is_none()));
        methods
    }

    /// The call of that name, or else the notification.
    pub fn find(&self, name: &str) -> Option<&'static MethodInfo> {
        self.named(name).min_by_key(|method| method.result.is_none())
    }

    /// The notification of that name.
    pub fn find_notification(&self, name: &str) -> Option<&'static MethodInfo> {
        self.named(name).find(|method| method.result.is_none())
    }

    fn named(&self, name: &str) -> impl Iterator<Item = &'static MethodInfo> {
        self.catalogs.iter().filter_map(move |catalog| catalog.find(name))
    }

    /// The errors that it declares.
    pub fn errors(&self) -> Vec<&'static ErrorInfo> {
        self.errors.to_vec()
    }

    /// The errors that it declares, and those that its methods list. One may come several times.
    pub fn all_errors(&self) -> impl Iterator<Item = &'static ErrorInfo> {
        let listed = self.methods().into_iter().flat_map(|method| method.errors);
        self.errors().into_iter().chain(listed.copied())
    }

    /// `fault`, which was found in untyped JSON at one of `paths`, without keys that may be secrets.
    pub(crate) fn conceal_keys(&self, fault: Invalid, paths: &[&str]) -> Invalid {
        let concealed =
            paths.iter().fold(fault.clone(), |fault, path| fault.without_keys_below(path));
        let may_be_secret = || {
            let results = self.methods().into_iter().filter_map(|method| method.result);
            let data = self.all_errors().filter_map(|error| error.data);
            Shape::any_holds_secret_keys(results.chain(data).collect())
        };
        if concealed != fault && may_be_secret() { concealed } else { fault }
    }

    /// The shapes of its declared types, other than the generic ones.
    pub(crate) fn types(&self) -> Vec<&'static Shape> {
        self.bases.iter().flat_map(|base| base.types()).chain(self.types.iter().copied()).collect()
    }
}

/// The catalog with no methods, for a side that makes no calls.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Never {}

impl Catalog for Never {
    const INFO: &'static CatalogInfo = &CatalogInfo::new("never", &[], &[], None);

    fn read(_: &str, _: &mut Reader<'_>) -> Option<Result<Self, Invalid>> {
        None
    }

    fn parts(&self) -> (&'static MethodInfo, &dyn AnyParams) {
        match *self {}
    }
}
