//! Params that travel as an array.
//!
//! An optional item that is left out before one that is given stands as `null`.

use super::row::{ReadMember, ValueOf};
use crate::wire::shape::Role;
use crate::wire::{Invalid, Member, Reader, Writer};

pub(super) fn read(
    reader: &mut Reader<'_>,
    members: &[Member],
    read_member: &mut ReadMember<'_>,
) -> Result<(), Invalid> {
    let mut count = 0;
    let mut has_more = reader.open_array()?;
    while has_more {
        match members.get(count) {
            Some(member) if count + 1 < members.len() && member.may_be_gap() && reader.null() => {}
            Some(member) => {
                read_member(count, &Member { role: Role::Item(count), ..*member }, reader)?;
            }
            None => reader.skip()?,
        }
        count += 1;
        has_more = reader.more_items()?;
    }
    let least = members.iter().rposition(|member| member.required).map_or(0, |last| last + 1);
    if (least..=members.len()).contains(&count) {
        Ok(())
    } else {
        Err(Invalid::of_count("item", least, members.len(), count))
    }
}

pub(super) fn write(writer: &mut Writer, members: &[Member], value_of: &ValueOf<'_>) {
    let last =
        (0..members.len()).rfind(|index| members[*index].required || value_of(*index).is_some());
    writer.array(
        members.iter().enumerate().take(last.map_or(0, |last| last + 1)),
        |(index, member), writer| match value_of(index) {
            Some(value) => value.write_to(writer),
            None if member.required => writer.push(&member.written[member.key_end..]),
            None => writer.push("null"),
        },
    );
}
