//! A differential fuzzer. It writes seeded random kernels into a crate, builds it, and runs each kernel on `Checked`,
//! on each instruction set of `Serial`, on `Threaded` and on any GPU. All must give the same bits, or all must fault.

mod expr;
mod generator;
mod stmt;
mod together;

use anyhow::{Result, ensure};
use clap::Parser;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Checks that every accelerator agrees on random kernels.
#[derive(Parser)]
struct Options {
    /// How many kernels
    #[arg(long, default_value_t = 20)]
    count: u64,

    /// The first kernel's seed; each further one has the next
    #[arg(long, default_value_t = 0)]
    seed: u64,

    /// Optimise them, which takes much longer to build
    #[arg(long)]
    release: bool,

    /// Build with the feature `hip`, to run them on AMD GPUs too
    #[arg(long)]
    hip: bool,

    /// Keep each batch's program in this folder, to run on another machine
    #[arg(long, value_name = "FOLDER")]
    keep: Option<PathBuf>,
}

const BATCH: u64 = 50;

const DEPENDENCIES: &str = r#"guanaco = { path = "../..", features = ["debug-lanes", "half"] }
half = "2"
num-complex = "0.4"
"#;

fn main() -> Result<()> {
    let Options { count, seed, release, hip, keep } = Options::parse();
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").canonicalize()?;
    let folder = root.join("target/fuzz");
    fs::create_dir_all(folder.join("src"))?;
    let profile = "[profile.dev]\ndebug = false\nincremental = false\n[workspace]\n";
    fs::write(
        folder.join("Cargo.toml"),
        format!("[package]\nname = \"batch\"\nedition = \"2024\"\n[dependencies]\n{DEPENDENCIES}{profile}"),
    )?;
    fs::copy(root.join("Cargo.lock"), folder.join("Cargo.lock"))?;
    fs::write(folder.join("src/compare.rs"), include_str!("../compare.rs"))?;
    fs::write(folder.join("src/library.rs"), include_str!("../library.rs"))?;

    for first in (seed..seed + count).step_by(BATCH as usize) {
        let seeds = first..(first + BATCH).min(seed + count);
        let modules: String = seeds
            .clone()
            .map(|seed| format!("mod seed_{seed} {{\n{}}}\n", generator::module(seed)))
            .collect();
        let calls: String = seeds.clone().map(|seed| format!("({seed}, launch!(seed_{seed})),\n")).collect();
        let source = format!(
            "#![allow(warnings, arithmetic_overflow, unconditional_panic)]\n#[macro_use] mod compare;\nmod library;\n{modules}fn main() {{ compare::all(&[\n{calls}]) }}\n"
        );
        fs::write(folder.join("src/main.rs"), source)?;
        let mut cargo = Command::new(env!("CARGO"));
        let ran = cargo
            .args(["run", "--quiet", "--target-dir", "target"])
            .args(release.then_some("--release"))
            .args(hip.then_some("--features=guanaco/hip"))
            .current_dir(&folder)
            .status()?;
        ensure!(
            ran.success(),
            "seeds {seeds:?} failed; their source is in {}",
            folder.join("src/main.rs").display()
        );
        if let Some(keep) = &keep {
            fs::create_dir_all(keep)?;
            fs::copy(
                folder.join(if release { "target/release/batch" } else { "target/debug/batch" }),
                keep.join(format!("batch_{first}")),
            )?;
        }
    }
    println!("{count} kernels agree");
    Ok(())
}
