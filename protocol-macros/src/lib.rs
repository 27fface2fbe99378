//! The procedural macros behind `moltzap-protocol`, which documents them. Depend on that crate.
//!
//! Each macro runs the same steps. `syntax` cuts the tokens into keys, fields and attributes.
//! `model` applies the rules; it reports each mistake and mends it as well as it can, so that the
//! code which uses a faulty declaration still compiles. `expand` renders the model.

mod cfg;
mod expand;
mod model;
mod names;
mod report;
mod source;
mod syntax;
#[cfg(test)]
mod tests;
mod tokens;

use proc_macro2::{TokenStream, TokenTree};

use crate::expand::Root;
use crate::model::{
    Brand, Enumeration, ErrorDecl, ErrorSet, Graph, LayerBeneath, Method, Object, Protocol, upward,
};
use crate::report::Report;

macro_rules! entry_points {
    ($($name:ident)*) => {$(
        #[doc = concat!("See `moltzap_protocol::dsl`.")]
        #[doc(hidden)]
        #[proc_macro]
        pub fn $name(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
            run(stringify!($name), input.into()).into()
        }
    )*};
}

entry_points! {
    layers assemble_layers declare protocol assemble
    rpc notification entity tagged union brand string_enum int_enum error error_set
}

/// Lets one item use a layer that is out of its reach. It needs a reason, for whoever reads the code.
#[proc_macro_attribute]
pub fn allow_upward(
    arguments: proc_macro::TokenStream,
    item: proc_macro::TokenStream,
) -> proc_macro::TokenStream {
    let mut report = Report::default();
    upward::check_reason(arguments.into(), &mut report);
    report.into_tokens().into_iter().chain(TokenStream::from(item)).collect::<TokenStream>().into()
}

/// `input` is the path of the runtime crate, as one token, and then the user's tokens.
fn run(name: &str, input: TokenStream) -> TokenStream {
    let mut tokens = input.into_iter();
    let Some(TokenTree::Ident(krate)) = tokens.next() else {
        return quote::quote!(::core::compile_error!("use this macro through `moltzap_protocol`"););
    };
    let (root, input) = (Root::new(krate), tokens.collect::<TokenStream>());
    if name != "declare"
        && let Some(branches) = cfg::branch(&root, name, &input)
    {
        return branches;
    }
    let mut report = Report::default();
    let output = generate(name, &root, input, &mut report);
    report.into_tokens().into_iter().chain(output.unwrap_or_default()).collect()
}

fn generate(
    name: &str,
    root: &Root,
    input: TokenStream,
    report: &mut Report,
) -> Option<TokenStream> {
    Some(match name {
        "layers" => expand::gather_graphs(
            root,
            &Graph::parse(input.clone(), &mut Report::default()),
            &input,
        ),
        "assemble_layers" => {
            let mut groups = tokens::groups(input).into_iter();
            let written = groups.next()?;
            let (identity, graph) = (names::identity(&written), Graph::parse(written, report));
            let beneath = LayerBeneath::gather(&graph.above, groups.collect(), report);
            expand::graph(root, &graph, &identity, &beneath, &upward::check(&graph, report))
        }
        "declare" => expand::block(&model::Block::parse(input, report)),
        "protocol" => {
            let (modules, extends) = Protocol::sources(input.clone(), report);
            expand::gather(root, &modules, &extends, &input)
        }
        "assemble" => expand::protocol(root, &Protocol::parse(input, report)),
        "rpc" | "notification" => expand::method(root, &Method::parse(name, input, report)?),
        "brand" => expand::brand(root, &Brand::parse(input, report)?),
        "string_enum" | "int_enum" => {
            expand::enumeration(root, &Enumeration::parse(name, input, report)?)
        }
        "error" => expand::error(root, &ErrorDecl::parse(input, report)?),
        "error_set" => expand::error_set(root, &ErrorSet::parse(input, report)?),
        _ => expand::declared_object(root, &Object::parse(name, &root.runtime(), input, report)?),
    })
}
