//! `above = ..` of `layers!`: the layers of other graphs that all of this one's may use.

use proc_macro2::{Delimiter, Ident, Literal, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};

use crate::report::{Report, nearest, suggest};
use crate::syntax::{Type, Value};
use crate::tokens::{flatten, groups, stream};

/// One layer, or one graph's `All`, that is named after `above =`.
pub struct Above {
    pub marker: Type,
    /// The module `layer` that it is named in, and its name there. That module can describe its graph.
    home: Option<(syn::Path, Ident)>,
    is_in_list: bool,
}

/// A layer of another graph.
#[derive(Clone)]
pub struct LayerBeneath {
    /// The same along every way that leads to the layer.
    identity: String,
    /// Its path from a module `layer`.
    pub route: TokenStream,
}

impl Above {
    pub fn list(value: Value, report: &mut Report) -> Vec<Self> {
        if value.group(Delimiter::Bracket).is_none() {
            return vec![Self {
                home: home(&value.tokens),
                marker: value.into_type(),
                is_in_list: false,
            }];
        }
        let mut listed = Vec::new();
        for piece in value.list(report) {
            match home(&piece.tokens) {
                None => report.error(stream(&piece.tokens), "in a list, name each through its graph's module `layer`, as in `other::layer::All`"),
                home => listed.push(Self { marker: Type::parse(&piece.tokens, &value.key), home, is_in_list: true }),
            }
        }
        listed
    }

    /// Its home, if that is asked to describe it. Only a list needs that, since one blanket impl
    /// can say what a single marker may use, and two would overlap.
    pub fn described(&self) -> Option<&(syn::Path, Ident)> {
        self.home.as_ref().filter(|_| self.is_in_list)
    }

    /// Whether its path starts with the name of that crate.
    pub fn is_of_crate(&self, name: &str) -> bool {
        self.home.as_ref().is_some_and(|(module, _)| module.segments[0].ident == name)
    }

    /// The name under which a graph passes on the module `layer` of its `above` of that index.
    pub fn alias(index: usize) -> Ident {
        format_ident!("__above{index}")
    }
}

fn home(tokens: &[TokenTree]) -> Option<(syn::Path, Ident)> {
    let mut path = syn::parse::Parser::parse2(syn::Path::parse_mod_style, stream(tokens)).ok()?;
    let name = path.segments.pop()?.ident;
    path.segments.pop_punct();
    (path.segments.last()?.ident == "layer").then_some((path, name))
}

/// How a graph describes one of its markers: its name, and all the layers that it may use.
pub fn describe(marker: &Ident, usable: &[LayerBeneath]) -> TokenStream {
    let usable = usable.iter().map(|LayerBeneath { identity, route }| quote!({ #identity #route }));
    quote!({ #marker #(#usable)* })
}

impl LayerBeneath {
    pub fn new(graph: &str, layer: &Ident) -> Self {
        Self { identity: format!("{graph}::{layer}"), route: layer.to_token_stream() }
    }

    /// Every layer that `above` reaches, once. `descriptions` has one for each that is described.
    pub fn gather(
        above: &[Above],
        descriptions: Vec<TokenStream>,
        report: &mut Report,
    ) -> Vec<Self> {
        let named =
            above.iter().enumerate().filter_map(|(index, it)| Some((index, &it.described()?.1)));
        let mut layers: Vec<Self> = Vec::new();
        for ((index, name), description) in named.zip(descriptions) {
            let markers = Vec::from_iter(groups(description).into_iter().filter_map(|marker| {
                Some((flatten(marker.clone()).first()?.to_string(), groups(marker)))
            }));
            let Some((_, usable)) = markers.iter().find(|(marker, _)| name == marker) else {
                let known = Vec::from_iter(markers.iter().map(|(marker, _)| marker.as_str()));
                let advice =
                    suggest(nearest(&name.to_string(), known.iter().copied()), "names", &known);
                report.error(name, format!("that graph has no layer `{name}`; {advice}"));
                continue;
            };
            for layer in usable.iter().filter_map(|layer| Self::read(layer, index)) {
                layers.extend(
                    layers.iter().all(|known| known.identity != layer.identity).then_some(layer),
                );
            }
        }
        layers
    }

    fn read(tokens: &TokenStream, index: usize) -> Option<Self> {
        let tokens = flatten(tokens.clone());
        let (identity, route) = tokens.split_first()?;
        let identity: Literal = syn::parse2(identity.to_token_stream()).ok()?;
        let (alias, route) = (Above::alias(index), stream(route));
        Some(Self {
            identity: identity.to_string().trim_matches('"').to_owned(),
            route: quote!(#alias::#route),
        })
    }
}
