//! Objects into which other types are flattened. Each of those goes over the object in its turn.

use super::row::{ReadMember, ValueOf};
use crate::wire::check::flattening::writes_literal;
use crate::wire::json::Mark;
use crate::wire::shape::Role;
use crate::wire::{Invalid, Member, Reader, Writer};

/// Reads the flattened members of the object at `start`, once its own have been read. `has_others`
/// says whether it has more keys than those.
pub(super) fn read(
    reader: &mut Reader<'_>,
    start: Mark,
    members: &'static [Member],
    has_others: bool,
    read_member: &mut ReadMember<'_>,
) -> Result<(), Invalid> {
    reader.check_stack()?;
    let mut outcome = Ok(());
    // A map comes last, when it is known which variants the unions have, and so which keys are left.
    for is_map in [false, true] {
        for (index, member) in members.iter().enumerate() {
            let is_due =
                matches!(member.role, Role::Flattened(_)) && member.keeps_others() == is_map;
            if !is_due || outcome.is_err() {
                continue;
            }
            if is_map && !has_others {
                outcome = read_member(index, member, &mut Reader::new("{}", 1));
                continue;
            }
            reader.rewind(start);
            reader.sharing.enter(start.depth, members, index);
            outcome = read_member(index, member, reader);
            reader.sharing.leave();
        }
    }
    reader.sharing.finish(start.depth);
    outcome
}

pub(super) fn write(writer: &mut Writer, members: &'static [Member], value_of: &ValueOf<'_>) {
    let depth = writer.depth();
    writer.object(|object| {
        for (index, member) in members.iter().enumerate() {
            match (member.role, value_of(index)) {
                (Role::Flattened(_), Some(value)) => object.splice(|writer| {
                    writer.sharing.enter(depth, members, index);
                    value.write_to(writer);
                    writer.sharing.leave();
                }),
                (_, Some(value)) => value.write_to(object.key(member.written)),
                // A variant's tag may also be a literal of the type that the variant wraps.
                (_, None)
                    if member.required
                        && !writes_literal(members.split_at(index + 1).1, member) =>
                {
                    _ = object.key(member.written);
                }
                (_, None) => {}
            }
        }
    });
    writer.sharing.finish(depth);
}
