//! `schema`: prints the bundle, or an export of it.

use std::path::PathBuf;

use moltzap_protocol::rpc::Protocol;

use crate::outcome::{Outcome, Stop, Verdict, print};
use crate::spec::bundle;

/// Print the protocol's schema bundle, or export it to another tool
#[derive(clap::Args)]
#[command(
    after_help = "schema > protocol.json\nschema --format typescript --spec openrpc.json\nschema --method METHOD"
)]
pub struct Arguments {
    /// What to print
    #[arg(long, value_enum, default_value_t = Format::Bundle)]
    format: Format,
    /// Take the protocol from this bundle, OpenRPC document, MCP or ACP schema, or LSP meta model
    #[arg(long, visible_alias = "from", value_name = "SPEC")]
    spec: Option<PathBuf>,
    /// Print only this method, as a JSON Schema that needs no other file
    #[arg(long, value_name = "NAME", conflicts_with_all = ["format", "catalog"])]
    method: Option<String>,
    /// Print only this catalog, as a JSON Schema that needs no other file
    #[arg(long, value_name = "NAME", conflicts_with = "format")]
    catalog: Option<String>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// The file to commit, and to give to `diff`
    Bundle,
    /// An OpenRPC 1.3 document
    Openrpc,
    /// Type declarations in one file
    Typescript,
    /// The protocol's reference
    Markdown,
}

impl Arguments {
    pub fn run<P: Protocol>(self) -> Outcome {
        let bundle = bundle::<P>(self.spec.as_deref())?;
        print(match (&self.method, &self.catalog, self.format) {
            (Some(name), ..) => {
                let known = bundle.methods().map(|method| method.name.as_str());
                bundle
                    .method_schema(name)
                    .ok_or_else(|| Stop::unknown(bundle.name(), "method", name, known))?
                    .to_string()
            }
            (_, Some(name), _) => {
                let known = bundle.catalogs().keys().map(String::as_str);
                bundle
                    .catalog_schema(name)
                    .ok_or_else(|| Stop::unknown(bundle.name(), "catalog", name, known))?
                    .to_string()
            }
            (.., Format::Bundle) => bundle.to_string(),
            (.., Format::Openrpc) => bundle.to_openrpc(),
            (.., Format::Typescript) => bundle.to_typescript(),
            (.., Format::Markdown) => bundle.to_markdown(),
        })?;
        Ok(Verdict::Good)
    }
}
