//! What tells a profiler where code came from: the kernel's name, and its Rust lines.

use guanaco_core::Site;
use std::ffi::CString;

pub(super) fn symbol(kernel: &str) -> String {
    format!("guanaco_{}", kernel.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_"))
}

/// The symbol of the kernel of this name, in its module.
pub fn entry_point(kernel: &str) -> CString {
    CString::new(symbol(kernel)).expect("it has only letters, digits and underscores")
}

pub(super) fn directive(Site { file, line, .. }: &Site) -> String {
    let escaped = |byte: u8| match byte {
        b'/' | b'.' | b'_' | b'-' | b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' => char::from(byte).into(),
        _ => format!("\\{byte:03o}"),
    };
    format!("#line {} \"{}\"\n", line.max(&1), String::from_iter(file.bytes().map(escaped)))
}

#[test]
fn names_stay_text() {
    assert_eq!(symbol("r#größe"), "guanaco_r_gr__e");
    assert_eq!(
        directive(&Site { file: "a\"\n\\é.rs", line: 7, indexing: None }),
        "#line 7 \"a\\042\\012\\134\\303\\251.rs\"\n"
    );
}
