//! Moving past a value without giving it a type. Syntax and depth are still checked.

use std::borrow::Cow;
use std::collections::HashSet;

use super::Reader;
use crate::wire::Invalid;

/// A shorter container is skipped again rather than remembered.
const WORTH_REMEMBERING: usize = 1024;

/// Up to so many keys, comparing each with the others is quicker than hashing them.
const COMPARED_IN_PAIRS: usize = 24;

impl<'a> Reader<'a> {
    /// Looks past a value that will be read properly later, or not at all. An error has no path
    /// within the value, since nothing here says which of its keys are secrets.
    pub(crate) fn skip(&mut self) -> Result<(), Invalid> {
        match self.peek() {
            Some(opener @ (b'{' | b'[')) => self.skip_container(opener),
            _ => self.skip_scalar(),
        }
    }

    /// The first fault in the document's syntax or depth, and its offset.
    pub(crate) fn syntax_fault(mut self) -> Option<(usize, Invalid)> {
        self.document(Self::skip).err().map(|fault| (self.at, fault))
    }

    fn skip_container(&mut self, opener: u8) -> Result<(), Invalid> {
        let start = self.at;
        if let Some(&end) = self.skipped.as_ref().and_then(|ends| ends.get(&start)) {
            self.at = end;
            return Ok(());
        }
        if opener == b'[' {
            let mut has_more = self.open_array()?;
            while has_more {
                self.skip()?;
                has_more = self.more_items()?;
            }
        } else {
            let mut has_more = self.open_object()?;
            while has_more {
                self.expect_key()?;
                self.skip_string()?;
                self.colon()?;
                self.skip()?;
                has_more = self.more_members()?;
            }
        }
        // Nothing looks ahead from above the first few levels twice.
        if self.at - start >= WORTH_REMEMBERING && self.depth > 3 {
            self.skipped.get_or_insert_default().insert(start, self.at);
        }
        Ok(())
    }

    #[inline]
    fn skip_scalar(&mut self) -> Result<(), Invalid> {
        match self.peek() {
            Some(b'"') => self.skip_string(),
            Some(b'-' | b'0'..=b'9') => self.number("a number").map(drop),
            _ if self.eat("true") || self.eat("false") || self.eat("null") => Ok(()),
            _ => Err(self.syntax("a JSON value")),
        }
    }

    /// Calls `item` for each item of an array.
    #[inline]
    pub(crate) fn items(
        &mut self,
        mut item: impl FnMut(&mut Self) -> Result<(), Invalid>,
    ) -> Result<(), Invalid> {
        let mut more = self.open_array()?;
        let mut index = 0;
        while more {
            item(self).map_err(|fault| fault.at_index(index))?;
            index += 1;
            more = self.more_items()?;
        }
        Ok(())
    }

    /// A value's text and its number of levels. Duplicate keys are refused.
    pub(crate) fn raw(&mut self) -> Result<(&'a str, usize), Invalid> {
        self.peek();
        let start = self.at;
        let height = self.measure(&mut Vec::new())?;
        Ok((&self.text[start..self.at], height))
    }

    /// `keys` is a stack of the keys of all objects that are open.
    fn measure(&mut self, keys: &mut Vec<Cow<'a, str>>) -> Result<usize, Invalid> {
        let mut tallest = 0;
        match self.peek() {
            Some(b'[') => self.items(|reader| {
                tallest = tallest.max(reader.measure(keys)?);
                Ok(())
            })?,
            Some(b'{') => {
                let own = keys.len();
                let mut more = self.open_object()?;
                while more {
                    let key = self.key()?;
                    tallest = tallest.max(self.measure(keys).map_err(|fault| fault.under(&key))?);
                    keys.push(key);
                    more = self.more_members()?;
                }
                refuse_duplicates(&keys[own..], |key| key)?;
                keys.truncate(own);
            }
            _ => return self.skip_scalar().map(|()| 0),
        }
        Ok(tallest + 1)
    }
}

/// Fails if two of `members` have the same key.
pub(crate) fn refuse_duplicates<M>(members: &[M], key: impl Fn(&M) -> &str) -> Result<(), Invalid> {
    let repeated = if members.len() <= COMPARED_IN_PAIRS {
        let repeats =
            |at: &usize| members[..*at].iter().any(|earlier| key(earlier) == key(&members[*at]));
        (1..members.len()).find(repeats).map(|at| key(&members[at]))
    } else {
        let mut seen = HashSet::with_capacity(members.len());
        members.iter().map(&key).find(|key| !seen.insert(*key))
    };
    repeated.map_or(Ok(()), |key| Err(Invalid::duplicate(key)))
}
