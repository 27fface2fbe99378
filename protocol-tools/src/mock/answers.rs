//! Which answer a call gets.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use fastrand::Rng;
use moltzap_protocol::rpc::{InternalError, RpcError};
use moltzap_protocol::schema::graph::NodeId;
use moltzap_protocol::schema::{Bundle, DynamicCall};
use moltzap_protocol::wire::JsonValue;

use super::replies::{self, Canned, RepliesError};
use crate::json::Object;
use crate::values::by_name;
use crate::{examples, plausible};

/// So many results are generated, before a schema is taken to have none.
const TRIES: usize = 32;

/// Answers a call with its canned reply, or with its example, or else with a generated result.
#[derive(Debug, Clone)]
pub struct Mock {
    pub(super) bundle: Bundle,
    seed: u64,
    /// By method. The first that fits a call is its answer.
    replies: HashMap<String, Vec<Canned>>,
}

impl Mock {
    /// A mock of the protocol of `bundle`.
    pub fn new(bundle: &Bundle) -> Self {
        let mut replies = HashMap::<_, Vec<_>>::new();
        for method in bundle.methods() {
            let of_examples = examples::sound(bundle, method).filter_map(|example| {
                let params = by_name(bundle.graph(), method.params, &example.params);
                Some(Canned { params: Some(params), outcome: Ok(example.result.clone()?) })
            });
            replies.entry(method.name.clone()).or_default().extend(of_examples);
        }
        Self { bundle: bundle.clone(), seed: 0, replies }
    }

    /// Sets what the generated results follow from, besides their calls.
    #[must_use]
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Adds canned replies, which go before all others. `json` is an array of
    /// `{"method", "params"?, "result" or "error"}`, and each must fit the protocol.
    pub fn with_replies(mut self, json: &str) -> Result<Self, RepliesError> {
        let mut earlier = std::mem::take(&mut self.replies);
        let added = replies::read(&self.bundle, json)?.into_iter();
        for (method, canned) in added {
            self.replies.entry(method).or_default().push(canned);
        }
        for (method, canned) in earlier.drain() {
            self.replies.entry(method).or_default().extend(canned);
        }
        Ok(self)
    }

    /// A sentence for each example that breaks its own schema, and so is not used.
    pub fn warnings(&self) -> Vec<String> {
        examples::warnings(&self.bundle, self.bundle.methods())
    }

    /// The answer to `call`.
    pub fn answer(&self, call: &DynamicCall) -> Result<JsonValue, RpcError> {
        let (method, graph) = (call.entry(), self.bundle.graph());
        let params = by_name(graph, method.params, call.params());
        let mut canned = self.replies.get(&method.name).into_iter().flatten();
        if let Some(canned) = canned.find(|it| it.params.as_ref().is_none_or(|own| *own == params))
        {
            return canned.outcome.clone();
        }
        let mut hasher = DefaultHasher::new();
        (self.seed, &method.name, &params).hash(&mut hasher);
        let mut random = Rng::with_seed(hasher.finish());
        let generated = method.result.and_then(|node| {
            let mut results = (0..TRIES).filter_map(|_| plausible::value(graph, node, &mut random));
            let result = results.find(|it| graph.takes(node, it) != Some(false))?;
            Some(self.with_echoes(node, result, &params))
        });
        let none = "The mock has found no result that fits this method; give it a canned reply";
        generated.ok_or_else(|| InternalError::new(none).into())
    }

    /// A member of a result that is named like a param mostly has that param's value.
    fn with_echoes(&self, node: NodeId, result: JsonValue, params: &JsonValue) -> JsonValue {
        params.as_object().unwrap_or_default().iter().fold(result, |result, param| {
            let members = Object::copy_of(&result).filter(|it| it.has(param.key()));
            let echoed = members.map(|it| it.with(param.key(), param.value().clone()).into());
            echoed.filter(|it| self.bundle.graph().takes(node, it) == Some(true)).unwrap_or(result)
        })
    }
}
