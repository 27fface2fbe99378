//! `JsonSchema` from a shape, so that our types compose with a user's derive in any draft.

use std::borrow::Cow;
use std::marker::PhantomData;

use schemars::transform::{RecursiveTransform, Transform};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde_json::Value;

use super::render;
use crate::wire::{Named, Shape, Wire};

/// The name that the bundle gives the type too.
pub fn schema_name<T: Wire>() -> Cow<'static, str> {
    render::title(T::SHAPE).into()
}

/// Without this, schemars would give two types of one name the same schema.
pub fn schema_id<T: Wire>() -> Cow<'static, str> {
    render::identity(T::SHAPE).into()
}

/// The schema, with declared types referred to as `generator` does it.
pub fn json_schema<T: Wire>(generator: &mut SchemaGenerator) -> Schema {
    render_for(T::SHAPE, generator)
}

fn render_for(shape: &Shape, generator: &mut SchemaGenerator) -> Schema {
    let refer = &mut |named: &Named| (named.subschema)(generator).to_value();
    let schema = match shape {
        Shape::Named(named) => render::definition(named, refer),
        inline => render::schema(inline, refer),
    };
    let mut schema = Schema::try_from(schema).unwrap_or_default();
    RecursiveTransform(use_prefix_items).transform(&mut schema);
    schema
}

/// We write a tuple as draft-07 does. schemars expects the later spelling, and goes back from that itself.
fn use_prefix_items(schema: &mut Schema) {
    if schema.get("items").is_some_and(Value::is_array)
        && let Some(items) = schema.remove("items")
    {
        schema.insert("prefixItems".to_owned(), items);
    }
}

/// Implements `JsonSchema` from `T::SHAPE`, for any wire type, hand-written ones too.
struct SchemaAdapter<T>(PhantomData<T>);

impl<T: Wire> JsonSchema for SchemaAdapter<T> {
    fn schema_name() -> Cow<'static, str> {
        schema_name::<T>()
    }

    fn schema_id() -> Cow<'static, str> {
        schema_id::<T>()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema::<T>(generator)
    }
}

pub(crate) fn subschema<T: Wire>(generator: &mut SchemaGenerator) -> Schema {
    generator.subschema_for::<SchemaAdapter<T>>()
}
