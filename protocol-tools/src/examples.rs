//! The examples that a specification gives. Some break their own schemas.

use moltzap_protocol::schema::{Bundle, Example, MethodEntry};
use moltzap_protocol::wire::{Invalid, RawJson};

use crate::text::printable;

/// The examples of `method` that fit its schemas.
pub fn sound<'a>(bundle: &'a Bundle, method: &'a MethodEntry) -> impl Iterator<Item = &'a Example> {
    method.examples.iter().filter(|example| check(bundle, method, example).is_ok())
}

/// A sentence for each example of `methods` that does not.
pub fn warnings<'a>(
    bundle: &Bundle,
    methods: impl Iterator<Item = &'a MethodEntry>,
) -> Vec<String> {
    let examples = methods.flat_map(|method| method.examples.iter().map(move |it| (method, it)));
    let warning = |(method, example): (&MethodEntry, &Example)| {
        let (fault, name) = (check(bundle, method, example).err()?, &example.name);
        Some(printable(&format!(
            "the example \"{name}\" of {} breaks its schema, and is not used: {fault}",
            method.name
        )))
    };
    examples.filter_map(warning).collect()
}

fn check(bundle: &Bundle, method: &MethodEntry, example: &Example) -> Result<(), Invalid> {
    let params = example.params.clone();
    let call = match method.result {
        Some(_) => bundle.call(&method.name, params),
        None => bundle.notification_call(&method.name, params),
    };
    call.map_err(|fault| fault.under("params"))?;
    let check_result = |result| bundle.check_result(method, &RawJson::of(result));
    example.result.as_ref().map_or(Ok(()), check_result).map_err(|fault| fault.under("result"))
}
