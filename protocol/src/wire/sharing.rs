//! One JSON object that several types read or write, because one is flattened into another.
//!
//! Each of them goes over the whole object. This tells it which keys are another's.

use std::any::TypeId;
use std::collections::HashSet;

use super::shape::{Keys, Member, Role};

/// The objects that are being shared, the innermost last.
#[derive(Default)]
pub(crate) struct Sharing(Vec<SharedObject>);

#[derive(Clone, Default)]
pub(crate) struct SharedObject {
    /// How many arrays and objects lie around it. No other object at that depth is open meanwhile.
    depth: usize,
    /// The members of each type around the one that is at work, with the index of the way inward.
    owners: Vec<(&'static [Member], usize)>,
    /// The variant of each flattened union that has one by now.
    variants: Vec<(TypeId, usize)>,
    /// Whether a map has read the members that nobody declares.
    pub(crate) has_kept_others: bool,
    /// The keys that maps have written.
    pub(crate) written_keys: HashSet<String>,
}

/// All that decides how a flattened type reads a shared object, besides the object's text.
#[derive(PartialEq, Eq, Hash)]
pub(crate) struct Surroundings {
    /// The address of each owner's members, with the index of the way inward.
    owners: Vec<(usize, usize)>,
    variants: Vec<(TypeId, usize)>,
    has_kept_others: bool,
}

impl Sharing {
    #[inline]
    pub(crate) fn at(&mut self, depth: usize) -> Option<&mut SharedObject> {
        self.0.last_mut().filter(|object| object.depth == depth)
    }

    /// Begins the flattened member of that index, of the object at `depth`.
    pub(crate) fn enter(&mut self, depth: usize, members: &'static [Member], index: usize) {
        if self.at(depth).is_none() {
            self.0.push(SharedObject { depth, ..SharedObject::default() });
        }
        self.at(depth).into_iter().for_each(|object| object.owners.push((members, index)));
    }

    /// Ends the flattened member that was entered last.
    pub(crate) fn leave(&mut self) {
        self.0.last_mut().and_then(|object| object.owners.pop());
    }

    /// Says that a type has done with all its flattened members. The outermost one ends the sharing.
    pub(crate) fn finish(&mut self, depth: usize) {
        self.0.pop_if(|object| object.depth == depth && object.owners.is_empty());
    }
}

impl SharedObject {
    pub(crate) fn choose(&mut self, union: TypeId, variant: usize) {
        self.variants.push((union, variant));
    }

    pub(crate) fn surroundings(&self) -> Box<Surroundings> {
        Box::new(Surroundings {
            owners: self
                .owners
                .iter()
                .map(|(members, inward)| (members.as_ptr().addr(), *inward))
                .collect(),
            variants: self.variants.clone(),
            has_kept_others: self.has_kept_others,
        })
    }

    /// Whether another type than the one at work declares `key`.
    pub(crate) fn is_anothers(&self, key: &str) -> bool {
        self.others().any(|member| self.declares(member, key))
    }

    /// Whether one of the types around takes members that nobody declares.
    pub(crate) fn is_open(&self) -> bool {
        self.others().any(|member| matches!(member.role, Role::Others) || member.keeps_others())
    }

    fn others(&self) -> impl Iterator<Item = &'static Member> {
        self.owners
            .iter()
            .flat_map(|&(members, inward)| members[..inward].iter().chain(&members[inward + 1..]))
    }

    fn declares(&self, member: &Member, key: &str) -> bool {
        let any_declares =
            |members: &[Member]| members.iter().any(|member| self.declares(member, key));
        match member.inner_form().map(|form| form.keys) {
            None => member.has_key() && member.name == key,
            Some(Keys::Unknown | Keys::Free) => false,
            Some(Keys::Members(members)) => any_declares(members),
            Some(Keys::Variants { union, arms }) => {
                match self.variants.iter().find(|(it, _)| *it == union()) {
                    Some((_, variant)) => any_declares(arms[*variant].members),
                    None => arms.iter().any(|arm| any_declares(arm.members)),
                }
            }
        }
    }
}
