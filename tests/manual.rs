//! The manual's pages, today's and the first release's, so that their code runs as doctests.
#![cfg(doctest)]

macro_rules! pages {
    ($($module:ident = $path:literal,)*) => {$(
        #[doc = include_str!($path)]
        mod $module {}
    )*};
}

pages! {
    readme = "../README.md",
    concepts = "../docs/concepts.md",
    dsl = "../docs/dsl.md",
    frames = "../docs/frames.md",
    declare = "../docs/guides/declare.md",
    extending = "../docs/guides/extending.md",
    jsonrpsee = "../docs/guides/jsonrpsee.md",
    agents = "../docs/moltzap/agents.md",
    net = "../docs/net.md",
    released_readme = "released/programs/README.md",
    released_dsl = "released/programs/docs/dsl.md",
    released_frames = "released/programs/docs/frames.md",
    released_net = "released/programs/docs/net.md",
}
