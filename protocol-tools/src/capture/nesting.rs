//! Follows the brackets of JSON text without parsing it, so that a broken frame can be cut out too.

#[derive(Default)]
pub struct Nesting {
    /// How many more brackets have been opened than closed.
    pub depth: i64,
    pub is_in_string: bool,
    is_after_backslash: bool,
}

impl Nesting {
    pub fn step(&mut self, byte: u8) {
        match (byte, self.is_in_string) {
            _ if self.is_after_backslash => self.is_after_backslash = false,
            (b'"', _) => self.is_in_string = !self.is_in_string,
            (b'\\', true) => self.is_after_backslash = true,
            (b'{' | b'[', false) => self.depth += 1,
            (b'}' | b']', false) => self.depth -= 1,
            _ => {}
        }
    }
}
