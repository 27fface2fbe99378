//! Layers, and which of them may use which.

use std::collections::HashSet;

/// A layer's marker type, made by [`layers!`](crate::layers!).
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a layer",
    note = "write one of the names in `layers!`, and bring them into scope with `use layer::*`"
)]
pub trait Layer: 'static {
    /// The layer as data.
    const INFO: &'static LayerInfo;
}

/// Holds for a layer and itself, and for each layer that it reaches in the graph.
#[diagnostic::on_unimplemented(
    message = "layer `{Self}` may not use layer `{L}`",
    label = "this belongs to layer `{L}`",
    note = "let the lower layer declare a trait, and the higher one implement it"
)]
pub trait MayUse<L> {}

/// A layer's name and its place in its graph.
#[derive(Debug)]
pub struct LayerInfo {
    pub(crate) name: &'static str,
    pub(crate) graph: &'static Graph,
    /// A hash of its name and its graph's module. Every field's check compares layers during
    /// constant evaluation, where comparing strings is slow.
    fingerprint: u128,
    /// The transitive closure within the graph.
    uses: &'static [&'static LayerInfo],
}

/// One invocation of `layers!`.
#[derive(Debug)]
pub struct Graph {
    /// The module of the invocation. A layer's own modules are `{module}::{layer}` and below.
    pub module: &'static str,
    /// The layers' names, for compile-time checks.
    pub names: &'static [&'static str],
    /// The layers. A function, since each of them points back here.
    pub layers: fn() -> &'static [&'static LayerInfo],
    /// The layers of other graphs that every layer of this one may use.
    pub above: &'static [&'static LayerInfo],
}

impl Graph {
    pub(crate) const fn fingerprint_of(&self, layer: &str) -> u128 {
        hash(hash(hash(HASH_START, self.module), "::"), layer)
    }
}

impl LayerInfo {
    #[doc(hidden)]
    pub const fn new(
        name: &'static str,
        graph: &'static Graph,
        uses: &'static [&'static LayerInfo],
    ) -> Self {
        Self { name, graph, fingerprint: graph.fingerprint_of(name), uses }
    }

    /// The module of its `layers!`.
    #[doc(hidden)]
    pub const fn module(&self) -> &'static str {
        self.graph.module
    }

    /// The layer's name, as written in `layers!`.
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// Whether items of this layer may use items of `other`.
    pub const fn may_use(&self, other: &LayerInfo) -> bool {
        self.reaches(other.fingerprint) || other.is(Primitive::INFO) || other.is(Main::INFO)
    }

    pub(crate) const fn reaches(&self, fingerprint: u128) -> bool {
        if self.fingerprint == fingerprint {
            return true;
        }
        let mut uses = self.uses;
        while let [used, rest @ ..] = uses {
            if used.fingerprint == fingerprint {
                return true;
            }
            uses = rest;
        }
        let mut beneath = self.graph.above;
        while let [layer, rest @ ..] = beneath {
            if layer.reaches(fingerprint) {
                return true;
            }
            beneath = rest;
        }
        false
    }

    /// The layers of this one's graph and of the graphs beneath it, lowest graph first.
    pub fn neighbours(&self) -> Vec<&'static LayerInfo> {
        let beneath = self.graph.above.iter().flat_map(|layer| layer.neighbours());
        let mut seen = HashSet::new();
        beneath
            .chain((self.graph.layers)().iter().copied())
            .filter(|it| seen.insert(it.fingerprint))
            .collect()
    }

    /// Layers are compared by name and declaring module, so two graphs are never confused.
    pub(crate) const fn is(&self, other: &LayerInfo) -> bool {
        self.fingerprint == other.fingerprint
    }
}

/// The home of declared types that every layer of every graph may use.
pub enum Primitive {}

impl Layer for Primitive {
    const INFO: &'static LayerInfo = &LayerInfo::new(
        "primitive",
        &Graph { module: module_path!(), names: &[], layers: || &[], above: &[] },
        &[],
    );
}

/// The one layer of a protocol that names none. Every other layer may use it.
#[derive(Debug)]
pub enum Main {}

impl Layer for Main {
    const INFO: &'static LayerInfo = &LayerInfo::new(
        "main",
        &Graph {
            module: module_path!(),
            names: &[],
            layers: || const { &[Self::INFO] },
            above: &[],
        },
        &[],
    );
}

#[diagnostic::do_not_recommend]
impl MayUse<Self> for Main {}

/// String equality for constant evaluation.
pub(crate) const fn same(a: &str, b: &str) -> bool {
    let (mut a, mut b) = (a.as_bytes(), b.as_bytes());
    // Slice patterns take far fewer interpreter steps than indexing does.
    while let ([x, a_rest @ ..], [y, b_rest @ ..]) = (a, b) {
        if *x != *y {
            return false;
        }
        (a, b) = (a_rest, b_rest);
    }
    matches!((a, b), ([], []))
}

const HASH_START: u128 = 0x6c62_272e_07bb_0142_62b8_2175_6295_c58d;

/// FNV-1a, which is short enough to be a `const fn`.
const fn hash(mut state: u128, text: &str) -> u128 {
    const PRIME: u128 = (1 << 88) + 0x13b;
    let mut bytes = text.as_bytes();
    while let [byte, rest @ ..] = bytes {
        state = (state ^ *byte as u128).wrapping_mul(PRIME);
        bytes = rest;
    }
    state
}
