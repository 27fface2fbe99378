//! The marker types of a graph of layers.

use proc_macro2::{Ident, TokenStream};
use quote::quote_spanned;

use super::root::{Root, code};
use crate::model::Graph;
use crate::names::plain;

pub fn graph(root: &Root, graph: &Graph) -> TokenStream {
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
    let above = root.option(
        graph.above.as_ref().map(|above| quote_spanned!(span=> <#above as __rt::Layer>::INFO)),
    );

    let all = Ident::new("All", span);
    let reaches = names.iter().enumerate().map(|(index, name)| (*name, graph.reach(index)));
    let layers = reaches.chain([(&all, names.clone())]).map(|(name, reach)| {
        let text = plain(name);
        let beneath = graph.above.as_ref().map(|above| {
            quote_spanned!(span=> impl<__L> __rt::MayUse<__L> for layer::#name where #above: __rt::MayUse<__L> {})
        });
        quote_spanned! {span=>
            impl __rt::Layer for layer::#name {
                const INFO: &'static __rt::LayerInfo =
                    &__rt::LayerInfo::new(#text, &__GRAPH, &[#(<layer::#reach as __rt::Layer>::INFO),*]);
            }
            #[diagnostic::do_not_recommend]
            impl __rt::MayUse<Self> for layer::#name {}
            #(#[diagnostic::do_not_recommend] impl __rt::MayUse<layer::#reach> for layer::#name {})*
            #beneath
        }
    });
    let impls = root.impls(&quote_spanned! {span=>
        const __GRAPH: __rt::Graph = __rt::Graph {
            module: ::core::module_path!(),
            names: &[#(#texts),*],
            layers: __layers,
            above: #above,
        };
        fn __layers() -> &'static [&'static __rt::LayerInfo] {
            const { &[#(<layer::#names as __rt::Layer>::INFO),*] }
        }
        #(#layers)*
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
        }
        #impls
    }
}
