//! Rewrites LLVM's text for the host. Each of the GPU's own instructions becomes a call into the machine.

use super::metadata::About;
use crate::machine::SHARED_BYTES;
use regex::{Captures, Regex};
use std::sync::LazyLock;

static SHARED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m)^(@\S+) = (\w+) .*addrspace\(3\) global (.+?)( undef| poison)?, align (\d+).*$").unwrap()
});
static INSTRUCTION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"@llvm\.(?:amdgcn\.([\w.]+)|((?:canonicalize|fmuladd)\.\w+))").unwrap());

static REPLACEMENTS: LazyLock<[(Regex, &str); 8]> = LazyLock::new(|| {
    [
        (r"(?m)^(target |attributes #|@llvm\.|module asm).*$", ""),
        (r",? addrspace\(\d+\)", ""),
        (r" (#\d+|amdgpu_kernel)", ""),
        (r"= fdiv .*float (\S+), (\S+), !fpmath.*", "= call float @emulated_rough_div(float $1, float $2)"),
        (r"@llvm\.sqrt\.f32(.*), !fpmath.*", "@emulated_rough_sqrt$1"),
        (r"addrspacecast", "bitcast"),
        (r#""=v,0""#, r#""=r,0""#),
        (r"(?m)^(declare .*@emulated_.*) immarg", "$1"),
    ]
    .map(|(pattern, replacement)| (Regex::new(pattern).unwrap(), replacement))
});

pub fn for_the_host(module: &str, about: &About) -> String {
    assert!(!module.contains("preserve-sign"), "flushing subnormals is not modelled");

    // A block has a thread of the host to itself.
    let (mut soiling, mut dynamic) = (String::new(), "null".to_string());
    let module = SHARED.replace_all(module, |array: &Captures<'_>| {
        let (name, alignment) = (&array[1], &array[5]);
        let ty = if &array[2] == "external" {
            dynamic = name.into();
            format!("[{SHARED_BYTES} x i8]")
        } else {
            array[3].into()
        };
        let bytes = format!("ptrtoint (ptr getelementptr ({ty}, ptr null, i32 1) to i64)");
        soiling += &format!("  call void @emulated_set(ptr {name}, i8 %byte, i64 {bytes})\n");
        format!("{name} = internal thread_local global {ty} zeroinitializer, align {alignment}")
    });
    let mut module = INSTRUCTION
        .replace_all(&module, |name: &Captures<'_>| {
            format!("@emulated_{}", name.get(1).or(name.get(2)).unwrap().as_str().replace('.', "_"))
        })
        .into_owned();
    for (pattern, replacement) in &*REPLACEMENTS {
        module = pattern.replace_all(&module, *replacement).into_owned();
    }

    let (_, parameters) = module.split_once(&format!("void @{}(", about.name)).unwrap();
    let types = parameters
        .split(", ")
        .take(about.parameters.len())
        .map(|parameter| parameter.split([' ', ')']).next().unwrap());
    let (mut loads, mut arguments) = (String::new(), Vec::new());
    for (at, ty) in types.enumerate() {
        loads += &format!(
            "  %at{at} = getelementptr i64, ptr %words, i32 {at}\n  %word{at} = load {ty}, ptr %at{at}\n"
        );
        arguments.push(format!("{ty} %word{at}"));
    }
    let (name, arguments) = (&about.name, arguments.join(", "));
    format!(
        "{module}
declare void @emulated_set(ptr, i8, i64)
declare float @emulated_rough_div(float, float)
declare float @emulated_rough_sqrt(float)
define void @enter(ptr %words) {{\n{loads}  call void @{name}({arguments})\n  ret void\n}}
define ptr @soil(i8 %byte) {{\n{soiling}  ret ptr {dynamic}\n}}
"
    )
}
