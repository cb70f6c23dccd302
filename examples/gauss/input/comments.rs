//! Tells comments from data that merely starts like one.

/// The line up to its comment, if it has one.
pub fn strip_comment(line: &str) -> &str {
    if line.trim_start().starts_with("```") {
        return "";
    }
    memchr::memchr3_iter(b'#', b'%', b'/', line.as_bytes())
        .map(|position| line.split_at(position))
        .find(|(before, rest)| starts_comment(before, rest))
        .map_or(line, |(before, _)| before)
}

fn starts_comment(before: &str, rest: &str) -> bool {
    if !before.is_empty() && !before.ends_with(char::is_whitespace) {
        return false;
    }
    match rest.strip_prefix('%') {
        // `14 %` is a percentage, which must not pass for 14.
        Some(text) => before.trim_end().is_empty() || text.trim_start().starts_with(char::is_alphabetic),
        None => rest.starts_with("//") || (rest.starts_with('#') && !starts_with_spreadsheet_error(rest)),
    }
}

/// Recognises `#N/A`, `#DIV/0!`, `#NAME?` and their translations, and the `####` of a narrow column.
pub fn starts_with_spreadsheet_error(text: &str) -> bool {
    let Some(text) = text.strip_prefix('#') else { return false };
    let name_length = text.find([',', ';', '\t', ' ', '|']).unwrap_or(text.len());
    let (name, rest) = text.split_at(name_length);
    if name.starts_with("##") {
        return name.bytes().all(|byte| byte == b'#')
            && rest.starts_with([',', ';', '\t'])
            && rest.contains(|character: char| character.is_ascii_digit());
    }
    matches!(name, "N/A" | "NV" | "N/D" | "N/B")
        || (name.len() > 3 && name.ends_with(['!', '?']) && !name.contains(char::is_lowercase))
}
