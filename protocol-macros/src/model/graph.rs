//! `layers!`.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::ToTokens;

use super::beneath::Above;
use crate::names::plain;
use crate::report::{Report, nearest, suggest};
use crate::syntax::{Attributes, Piece, Takes, Value, split};
use crate::tokens::{is_punct, stream};

pub struct Graph {
    pub above: Vec<Above>,
    pub layers: Vec<Layer>,
}

pub struct Layer {
    pub attributes: Attributes,
    pub name: Ident,
    /// The indices of the layers that it names. [`Graph::reach`] has the closure.
    edges: Vec<usize>,
}

impl Graph {
    pub fn parse(input: TokenStream, report: &mut Report) -> Self {
        let mut graph = Self { above: Vec::new(), layers: Vec::new() };
        let pieces = split(input, Some(':'), report);
        if pieces.is_empty() {
            report.overall("a graph needs at least one layer: `layers! { base, top: [base] }`");
        }
        let edges: Vec<_> =
            pieces.into_iter().filter_map(|piece| graph.add(piece, report)).collect();
        for (from, targets) in edges.into_iter().enumerate() {
            for target in targets {
                graph.connect(from, &target.tokens, report);
            }
        }
        graph
    }

    /// Adds a layer, and gives what it says that it may use.
    fn add(&mut self, piece: Piece, report: &mut Report) -> Option<Vec<Piece>> {
        let expected = "a layer is `name` or `name: [layers that it may use]`";
        let (Ok(name), rest) =
            (syn::parse2::<Ident>(piece.tokens[0].to_token_stream()), &piece.tokens[1..])
        else {
            report.error(&piece.tokens[0], expected);
            return None;
        };
        let value = |tokens: &[TokenTree]| Value {
            key: name.clone(),
            attributes: Attributes::default(),
            tokens: tokens.to_vec(),
        };
        let targets = match rest {
            [equals, ty @ ..] if name == "above" && is_punct(equals, '=') => {
                if !self.above.is_empty() {
                    report.error(&name, "`above` is given twice; for several, write `above = [a::layer::All, b::layer::All]`");
                }
                self.above = Above::list(value(ty), report);
                return None;
            }
            [] => Vec::new(),
            [colon, list @ ..] if is_punct(colon, ':') => value(list).list(report),
            other => {
                report.error(stream(other), expected);
                Vec::new()
            }
        };
        if name == "All" {
            report.error(
                &name,
                "`All` is the name of the whole graph; choose another for this layer",
            );
        } else if self.layers.iter().any(|layer| plain(&layer.name) == plain(&name)) {
            report.error(&name, format!("the layer `{name}` is declared twice; merge the two"));
        } else {
            let attributes = piece.attributes.restrict(Takes::DocsOnly, report);
            self.layers.push(Layer { attributes, name, edges: Vec::new() });
            return Some(targets);
        }
        None
    }

    fn connect(&mut self, from: usize, target: &[TokenTree], report: &mut Report) {
        let names: Vec<_> = self.layers.iter().map(|layer| layer.name.to_string()).collect();
        let names: Vec<_> = names.iter().map(String::as_str).collect();
        let (target, word) = (stream(target), stream(target).to_string());
        let name = names.iter().copied().find(|name| *name == word).or_else(|| {
            let guess = nearest(&word, names.iter().copied());
            report.error(
                &target,
                format!("there is no layer `{word}`; {}", suggest(guess, "layers", &names)),
            );
            guess
        });
        let Some(to) = names.iter().position(|it| Some(*it) == name) else { return };
        match self.route(to, from) {
            None => self.layers[from].edges.push(to),
            Some(_) if name != Some(&word) => {}
            Some(_) if to == from => {
                report.error(target, "a layer may always use itself; remove this");
            }
            Some(route) => {
                let cycle: Vec<_> =
                    [from].into_iter().chain(route).map(|index| names[index]).collect();
                report.error(
                    target,
                    format!(
                        "layers cannot form a cycle: {}; remove one of these edges",
                        cycle.join(" -> ")
                    ),
                );
            }
        }
    }

    /// For each layer that `from` reaches, the one before it on the way.
    fn predecessors(&self, from: usize) -> Vec<Option<usize>> {
        let mut before = vec![None; self.layers.len()];
        let mut open = vec![from];
        while let Some(layer) = open.pop() {
            for &next in &self.layers[layer].edges {
                if before[next].is_none() {
                    before[next] = Some(layer);
                    open.push(next);
                }
            }
        }
        before
    }

    fn route(&self, from: usize, to: usize) -> Option<Vec<usize>> {
        let before = self.predecessors(from);
        let mut route: Vec<_> = std::iter::successors(Some(to), |&layer| before[layer]).collect();
        route.reverse();
        (route[0] == from).then_some(route)
    }

    /// The layers that the one at `index` may use, other than itself.
    pub fn reach(&self, index: usize) -> Vec<&Ident> {
        let reached = self.layers.iter().zip(self.predecessors(index));
        reached.filter_map(|(layer, before)| before.map(|_| &layer.name)).collect()
    }
}
