//! Declarations mixed with attributes, generics, macros and hand-written types.

use rpckit::dsl::*;
use rpckit::wire::{Invalid, Reader, Shape, Writer};

use self::layer::base;

layers! { base }

entity! {
    /// Has every kind of field.
    #[derive(Debug, Clone, PartialEq, Eq, Hash, Default)]
    #[cfg_attr(test, derive(PartialOrd), non_exhaustive)]
    layer = base, name = Mixed, fields = {
        /// A keyword.
        r#type: String,
        #[wire(rename = "say \"hi\"")]
        greeting: Option<bool>,
        #[deprecated = "use `type`"]
        kind: Option<String>,
        #[cfg(false)]
        gone: NoSuchType<A, B>,
        #[cfg(not(false))]
        #[cfg_attr(true, wire(rename = "kept_as_is"))]
        kept: Option<u8>,
        version: "v1",
    }
}

entity! { layer = base, name = Page<T>, fields = { items: Vec<T>, next: Option<Box<Self>> } }
entity! { layer = base, name = Index<K: MapKey, V>, fields = { entries: BTreeMap<K, Page<V>> } }
tagged! { layer = base, name = Outcome<T>, tag = "is", variants = { Done { value: T }, #[cfg(false)] Gone, #[deprecated] TimedOut } }
string_enum! { #[derive(Default)] layer = base, name = Mode, values = [#[default] "fast", #[cfg(false)] "gone", TwoFactor = "2fa"] }

/// An alias hides that a brand's base is `Copy`, and that a field is optional.
pub type Small = Int<0, 9>;
/// See [`Small`].
pub type Perhaps = Option<Small>;
brand! { layer = base, name = Digit, base = Small }
entity! { layer = base, name = Aliased, fields = { small: Perhaps } }

/// A user's own macro, with each kind of fragment.
macro_rules! getter {
    ($(#[$attribute:meta])* $module:ident, $method:literal, $layer:path, $code:expr, { $($field:ident: $type:ty),* }) => {
        /// Made by a macro.
        pub mod $module {
            use rpckit::dsl::*;

            declare! {
                error! { layer = $layer, name = MissingError, code = $code, message = "Missing" }
                $(#[$attribute])*
                rpc! { layer = $layer, method = $method, params = { $($field: $type),* }, result = {}, errors = [MissingError] }
            }
        }
    };
}

getter!(#[doc = concat!("Gets ", "one.")] #[derive(Eq)] things, "thing/get", super::base, -4, { id: Uuid, hint: Option<Text<1, 9>> });

protocol! { modules = [crate::ordinary_rust::things], default_caller = client, catalogs = { Server = [client] } }

/// A hand-written type.
#[derive(Debug, Clone, PartialEq)]
pub struct Octet(u8);

impl Wire for Octet {
    const SHAPE: &'static Shape = &Shape::named::<Self, base, u8>("Octet", "A byte.");

    fn read(reader: &mut Reader<'_>) -> Result<Self, Invalid> {
        u8::read(reader).map(Self)
    }

    fn write(&self, writer: &mut Writer) {
        self.0.write(writer);
    }
}

#[cfg(test)]
mod tests {
    use rpckit::dsl::*;
    use rpckit::schema::{self, Bundle};

    use super::{Aliased, Digit, Index, Mixed, Mode, Octet, Outcome, Page, Protocol, things};

    #[test]
    fn names_reach_the_wire_and_the_schema_as_declared() {
        let json = r#"{"type":"a","say \"hi\"":true,"kept_as_is":1,"version":"v1"}"#;
        let mixed = Mixed::new("a".into()).with_greeting(true).with_kept(1);
        assert_eq!(
            (mixed.to_json().unwrap().as_str(), &Mixed::from_json(json).unwrap()),
            (json, &mixed)
        );
        assert!(Mixed::default() < mixed);

        let schema = schema::of::<Mixed>().unwrap();
        let keys: Vec<_> = schema["properties"].as_object().unwrap().keys().collect();
        assert_eq!(keys, ["kept_as_is", "kind", "say \"hi\"", "type", "version"]);
        assert_eq!(schema["description"], "Has every kind of field.");
        assert_eq!(schema["properties"]["type"]["description"], "A keyword.");
        assert_eq!(schema["properties"]["kind"]["deprecated"], true);
    }

    #[test]
    fn generic_types_get_a_definition_for_each_use() {
        type Nested = Index<Mode, Outcome<Octet>>;
        let json = r#"{"entries":{"2fa":{"items":[{"is":"done","value":3}],"next":{"items":[{"is":"timedOut"}]}}}}"#;
        assert_eq!(Nested::from_json(json).unwrap().to_json().unwrap(), json);
        assert_eq!(Page::<Octet>::from_json(r#"{"items":[256]}"#).unwrap_err().path(), "/items/0");

        let schema = schema::of::<Nested>().unwrap();
        let names: Vec<_> = schema["definitions"].as_object().unwrap().keys().collect();
        assert_eq!(names, ["Mode", "Octet", "Outcome_Octet", "Page_Outcome_Octet"]);
        assert_eq!((Mode::ALL, Mode::default()), (&[Mode::Fast, Mode::TwoFactor][..], Mode::Fast));
    }

    #[test]
    fn an_alias_is_as_good_as_its_type() {
        let digit: Digit = "7".parse().unwrap();
        let copy = digit;
        assert_eq!(digit.get() + copy.get(), 14);
        assert_eq!(Aliased::from_json("{}"), Ok(Aliased { small: None }));
    }

    #[test]
    fn a_users_macro_can_write_the_declarations() {
        let bundle = Bundle::of::<Protocol>().unwrap();
        assert_eq!(bundle.as_value()["methods"]["thing/get"]["description"], "Gets one.");
        assert_eq!(bundle.as_value()["errors"][0]["code"], -4);
        assert!(
            things::ThingGetParams::new(Uuid::nil()).with_hint("a".parse().unwrap()).hint.is_some()
        );
    }
}
