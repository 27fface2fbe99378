//! The marker types of a graph of layers.

use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};

use super::callback;
use super::root::{Root, code};
use crate::model::upward::{ForeignPath, Undecided};
use crate::model::{Above, Graph, LayerBeneath, describe_marker};
use crate::names::plain;

/// Asks the graphs beneath for their layers, and then calls `assemble_layers!`.
pub fn gather_graphs(root: &Root, graph: &Graph, input: &TokenStream) -> TokenStream {
    let callbacks = graph.above.iter().filter_map(Above::described);
    let callbacks =
        callbacks.map(|(module, name)| quote_spanned!(name.span()=> #module::__describe));
    callback::chain(root, callbacks, "assemble_layers", &quote!({ #input }))
}

pub fn graph(
    root: &Root,
    graph: &Graph,
    identity: &str,
    beneath: &[LayerBeneath],
    undecided: &Undecided,
) -> TokenStream {
    let root = &graph.layers.first().map_or_else(|| root.clone(), |layer| root.at(&layer.name));
    let (span, quiet) = (root.span, root.quiet());
    let names: Vec<_> = graph.layers.iter().map(|layer| &layer.name).collect();
    let texts = names.iter().copied().map(plain);
    let markers = graph.layers.iter().map(|layer| {
        let (name, root) = (&layer.name, root.at(&layer.name));
        let docs =
            root.documented(&layer.attributes, &format!("The layer {}.", code(&plain(name))));
        quote_spanned!(root.span=> #docs #[derive(::core::fmt::Debug)] pub enum #name {})
    });

    let all = Ident::new("All", span);
    let reaches = names.iter().enumerate().map(|(index, name)| (*name, graph.reach(index)));
    let reaches = Vec::from_iter(reaches.chain([(&all, names.clone())]));
    let layers = reaches.iter().map(|(name, reach)| layer_impls(root, graph, name, reach, beneath));
    let description = reaches.iter().map(|(name, reach)| {
        let own = reach.iter().chain([name]).map(|layer| LayerBeneath::new(identity, layer));
        describe_marker(name, &Vec::from_iter(own.chain(beneath.iter().cloned())))
    });
    let describe = callback::exported(identity, &description.collect());
    let homes = graph
        .above
        .iter()
        .enumerate()
        .filter_map(|(index, it)| Some((Above::alias(index), &it.described()?.0)));
    let (aliases, homes): (Vec<_>, Vec<_>) = homes.unzip();

    let above = graph.above.iter().map(|above| &above.marker);
    let checks = undecided.foreign_paths.iter().map(|path| foreign_check(root, graph, path));
    let warning = undecided.lost_in.as_ref().map(|file| {
        let note = format!(
            "`layers!` cannot check the imports of its layers, because no chain of `mod` lines leads from the crate's root to it in {}; write it in a module's own file",
            file.display()
        );
        let unchecked = Ident::new("imports_are_not_checked", names[0].span());
        quote!(const _: () = { #[deprecated = #note] const fn #unchecked() {} #unchecked(); };)
    });
    let impls = root.impls(&quote_spanned! {span=>
        const __GRAPH: __rt::Graph = __rt::Graph {
            module: ::core::module_path!(),
            names: &[#(#texts),*],
            layers: __layers,
            above: &[#(<#above as __rt::Layer>::INFO),*],
        };
        fn __layers() -> &'static [&'static __rt::LayerInfo] {
            const { &[#(<layer::#names as __rt::Layer>::INFO),*] }
        }
        #(#layers)*
        #(#checks)*
    });
    quote_spanned! {span=>
        /// The layers' marker types, which `layer = ..` names.
        #quiet
        #[allow(non_camel_case_types)]
        pub mod layer {
            #(#markers)*
            /// The whole graph, for `above = ..` in another.
            #[derive(::core::fmt::Debug)]
            pub enum #all {}
            #(#[doc(hidden)] pub use super::#aliases;)*
            #describe
        }
        #(#[doc(hidden)] #quiet pub use #homes as #aliases;)*
        #impls
        #warning
    }
}

fn layer_impls(
    root: &Root,
    graph: &Graph,
    name: &Ident,
    reach: &[&Ident],
    beneath: &[LayerBeneath],
) -> TokenStream {
    let (span, text) = (root.span, plain(name));
    let beneath = beneath.iter().map(|layer| &layer.route);
    let undescribed =
        graph.above.iter().filter(|above| above.described().is_none()).map(|above| &above.marker);
    quote_spanned! {span=>
        impl __rt::Layer for layer::#name {
            const INFO: &'static __rt::LayerInfo =
                &__rt::LayerInfo::new(#text, &__GRAPH, &[#(<layer::#reach as __rt::Layer>::INFO),*]);
        }
        #[diagnostic::do_not_recommend]
        impl __rt::MayUse<Self> for layer::#name {}
        #(#[diagnostic::do_not_recommend] impl __rt::MayUse<layer::#reach> for layer::#name {})*
        #(#[diagnostic::do_not_recommend] impl __rt::MayUse<layer::#beneath> for layer::#name {})*
        #(#[doc(hidden)] impl<__L> __rt::MayUse<__L> for layer::#name where #undescribed: __rt::MayUse<__L> {})*
    }
}

fn foreign_check(
    root: &Root,
    graph: &Graph,
    ForeignPath { layer, segments, complaint }: &ForeignPath,
) -> TokenStream {
    let (written, within) = (&segments[0], segments[1..].join("::"));
    // `Cargo.toml` may have given the crate another name, and its graph knows only the real one.
    let krate = match graph.above.iter().find(|above| above.is_of_crate(written)) {
        _ if written == "crate" => quote_spanned!(root.span=> ::core::module_path!()),
        Some(Above { marker, .. }) => {
            quote_spanned!(root.span=> <#marker as __rt::Layer>::INFO.module())
        }
        None => quote!(#written),
    };
    let arguments = quote_spanned!(root.span=> <layer::#layer as __rt::Layer>::INFO, #krate, #within, #complaint);
    root.check("foreign_path", layer, &arguments)
}
