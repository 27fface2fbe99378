//! Declared errors.

use std::collections::{HashMap, HashSet};

use moltzap_protocol::rpc::RpcError;
use moltzap_protocol::schema::{Bundle, ErrorEntry, MethodEntry};

use super::lowering::Lowering;
use crate::import::model::Error;
use crate::import::names::{pascal_case, unreserved};

/// The errors that JSON-RPC itself has, which no protocol needs to declare.
const STANDARD_CODES: [i32; 5] = [
    RpcError::PARSE_ERROR,
    RpcError::INVALID_REQUEST,
    RpcError::METHOD_NOT_FOUND,
    RpcError::INVALID_PARAMS,
    RpcError::INTERNAL_ERROR,
];

impl<'a> Lowering<'a> {
    /// The errors that `chosen` methods list, or with no choice all. They have no data yet.
    pub fn errors(
        &mut self,
        bundle: &'a Bundle,
        chosen: Option<&[&'a MethodEntry]>,
    ) -> Vec<Error<'a>> {
        let mut first_user = HashMap::<*const ErrorEntry, &str>::new();
        for method in bundle.methods() {
            bundle
                .errors_of(method)
                .for_each(|error| _ = first_user.entry(error).or_insert(&method.name));
        }
        let listed = chosen.map(|methods| {
            let errors = methods.iter().flat_map(|method| bundle.errors_of(method));
            HashSet::<*const ErrorEntry>::from_iter(errors.map(std::ptr::from_ref))
        });
        let (mut errors, mut codes) = (Vec::new(), HashSet::new());
        for entry in bundle.errors() {
            let code = i32::try_from(entry.code).ok().filter(|code| *code != RpcError::OVERLOADED);
            let Some(code) = code else {
                let cause = "an error whose code the DSL cannot declare is left out, and arrives as `Other`";
                self.differences.push((cause.to_owned(), entry.name.clone()));
                continue;
            };
            if STANDARD_CODES.contains(&code) && !self.is_native {
                continue;
            }
            let name = self.name_error(entry, first_user.get(&std::ptr::from_ref(entry)).copied());
            if listed.as_ref().is_none_or(|listed| listed.contains(&std::ptr::from_ref(entry))) {
                errors.push(Error { entry, name, data: None, shares_code: !codes.insert(code) });
            }
        }
        errors
    }

    /// If its own name is taken, it is named for the first method that lists it.
    fn name_error(&mut self, entry: &ErrorEntry, user: Option<&str>) -> String {
        let own = pascal_case(&entry.name);
        // In a list of errors, `Other` stands for the unlisted ones.
        let keeps_its_name = own.ends_with("Error") || self.is_native && own != "Other";
        let own = unreserved(if keeps_its_name { own } else { own + "Error" });
        let data_name = |name: &str| entry.data.map(|_| format!("{name}Data"));
        let is_free = |name: &String| {
            let has_room = |wanted: String| {
                self.names.is_free(&wanted)
                    || entry.data.and_then(|it| self.rust_name(it)) == Some(&wanted)
            };
            self.names.is_free(name) && data_name(name).is_none_or(has_room)
        };
        let others = [user.unwrap_or("Rpc")].map(|prefix| format!("{}{own}", pascal_case(prefix)));
        let name = [own.clone()].into_iter().chain(others.clone()).find(is_free);
        let name = self.names.claim(name.as_ref().unwrap_or(&others[0]), "");
        data_name(&name).into_iter().for_each(|it| _ = self.names.claim(&it, ""));
        name
    }
}
