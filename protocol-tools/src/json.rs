//! Builds JSON that keeps its numbers exact and its keys in order.

use moltzap_protocol::wire::JsonValue;

/// What we read has at most 128 levels, and we put only a few around it.
const WITHIN_LIMITS: &str = "the keys are distinct and the value is shallow";

/// An object in the making. It is meant for a handful of members.
#[derive(Default, Clone)]
pub struct Object(Vec<(String, JsonValue)>);

impl Object {
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a member, in place of any with that key.
    pub fn set(&mut self, key: &str, value: impl Into<JsonValue>) {
        self.take(key);
        self.0.push((key.to_owned(), value.into()));
    }

    pub fn get(&self, key: &str) -> Option<&JsonValue> {
        self.0.iter().find(|(own, _)| own == key).map(|(_, value)| value)
    }

    pub fn has(&self, key: &str) -> bool {
        self.get(key).is_some()
    }

    pub fn take(&mut self, key: &str) -> Option<JsonValue> {
        let at = self.0.iter().position(|(own, _)| own == key)?;
        Some(self.0.remove(at).1)
    }

    pub fn with(mut self, key: &str, value: impl Into<JsonValue>) -> Self {
        self.set(key, value);
        self
    }

    pub fn with_some(self, key: &str, value: Option<impl Into<JsonValue>>) -> Self {
        match value {
            Some(value) => self.with(key, value),
            None => self,
        }
    }

    pub fn with_all(self, other: Self) -> Self {
        other.0.into_iter().fold(self, |all, (key, value)| all.with(&key, value))
    }

    /// The members of `value`, if it is an object.
    pub fn copy_of(value: &JsonValue) -> Option<Self> {
        let members = value.as_object()?.iter();
        Some(Self(members.map(|it| (it.key().to_owned(), it.value().clone())).collect()))
    }
}

impl From<Object> for JsonValue {
    fn from(object: Object) -> Self {
        table(object.0)
    }
}

/// An object of any size, whose keys the caller knows to be distinct.
pub fn table<K: AsRef<str>>(members: impl IntoIterator<Item = (K, JsonValue)>) -> JsonValue {
    JsonValue::object(members).expect(WITHIN_LIMITS)
}

pub fn array(items: impl IntoIterator<Item = impl Into<JsonValue>>) -> JsonValue {
    JsonValue::array(items.into_iter().map(Into::into)).expect(WITHIN_LIMITS)
}

/// `key` as one step of a JSON Pointer.
pub fn pointer_step(key: &str) -> String {
    key.replace('~', "~0").replace('/', "~1")
}
