//! Values of one type, made from a list of choices.

use std::sync::Arc;

use moltzap_protocol::schema::generate::{Generator, Style};
use moltzap_protocol::schema::graph::{Graph, NodeId};
use moltzap_protocol::wire::{JsonValue, Shape};
use serde_json::Value;

use super::tape::Tape;

/// A value with one fault.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct NearMiss {
    /// The value.
    pub json: Value,
    /// The JSON Pointer that the decoder must report.
    pub path: String,
    /// What is wrong there, such as `too long`.
    pub fault: &'static str,
}

#[derive(Clone)]
pub(crate) struct Source {
    graph: Arc<Graph>,
    root: NodeId,
}

impl Source {
    pub(crate) fn new(shape: &Shape) -> Self {
        let (graph, root) = Graph::of_shape(shape);
        Self { graph: Arc::new(graph), root }
    }

    pub(crate) fn valid(&self, choices: &[u16]) -> Option<JsonValue> {
        self.generate(choices, |generator| generator.value(self.root))
    }

    /// `choices` make the valid value, and `fault_choices` spoil it.
    pub(crate) fn near_miss(&self, choices: &[u16], fault_choices: &[u16]) -> Option<NearMiss> {
        let valid = self.valid(choices)?;
        let miss =
            self.generate(fault_choices, |generator| generator.near_miss(self.root, &valid))?;
        Some(NearMiss { json: miss.json.into(), path: miss.path, fault: miss.fault })
    }

    fn generate<T>(&self, choices: &[u16], make: impl FnOnce(&mut Generator<'_>) -> T) -> T {
        let mut tape = Tape::new(choices);
        make(&mut Generator::new(&self.graph, Style::Awkward, &mut |options| tape.below(options)))
    }
}
