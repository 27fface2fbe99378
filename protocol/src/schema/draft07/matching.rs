//! Strings that a pattern is likely to match. The caller checks them.

use moltzap_protocol_pattern::Pattern;

/// The string number `variant` of about `length` characters. The first is the most ordinary.
pub fn matching(pattern: &str, variant: usize, length: usize) -> Option<String> {
    // Small variants take the same option everywhere, and larger ones mix them.
    let mut choices = 0;
    let mut choose = |options: usize| {
        choices += 1;
        (variant + choices * (variant / 8)) % options
    };
    let mut text = Pattern::new(pattern).ok()?.example(length, &mut choose)?;
    // An unanchored pattern can be padded.
    text.extend(std::iter::repeat_n('a', length.saturating_sub(text.chars().count())));
    Some(text)
}
