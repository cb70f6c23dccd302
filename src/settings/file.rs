use super::Settings;
use crate::{Error, Result};
use std::fs::File;
use std::io::{self, Read};
use std::{env, path::PathBuf};
use toml::de::{DeTable, DeValue};

const NAME: &str = "guanaco.toml";
const MOST_BYTES: u64 = 16 << 20;

/// The nearest, from the current folder upwards.
fn find() -> Option<PathBuf> {
    env::current_dir().ok()?.ancestors().map(|folder| folder.join(NAME)).find(|path| path.is_file())
}

pub(super) fn read(settings: &mut Settings) -> Result<()> {
    let Some(path) = find() else { return Ok(()) };
    let refuse = |problem: String| Error::Setting { origin: path.display().to_string(), problem };
    let file = File::open(&path).map_err(|error| refuse(error.to_string()))?;
    let text = io::read_to_string(file.take(MOST_BYTES + 1))
        .map_err(|error| refuse(format!("{error}; TOML is saved as UTF-8")))?;
    if text.len() as u64 > MOST_BYTES {
        return Err(refuse(format!("it is larger than {} MiB", MOST_BYTES >> 20)));
    }
    parse(&text, &path.display().to_string(), settings)
}

pub(super) fn parse(text: &str, file: &str, settings: &mut Settings) -> Result<()> {
    let table = DeTable::parse(text)
        .map_err(|error| Error::Setting { origin: file.into(), problem: error.to_string() })?;
    flatten(table.get_ref(), &[], file, settings)
}

fn flatten(table: &DeTable<'_>, outer: &[&str], file: &str, settings: &mut Settings) -> Result<()> {
    for (name, value) in table {
        // A task's name may be quoted whole, as in `"s0.t0".device`.
        let key = Vec::from_iter(outer.iter().copied().chain(name.get_ref().split('.')));
        let origin = format!("{file}, at `{}`", key.join(".").escape_debug());
        let text = match value.get_ref() {
            DeValue::Table(inner) => {
                flatten(inner, &key, file, settings)?;
                continue;
            }
            DeValue::String(text) => text.to_string(),
            DeValue::Integer(number) => number.to_string(),
            DeValue::Boolean(is_on) => is_on.to_string(),
            other => {
                return Err(Error::Setting {
                    origin,
                    problem: format!(
                        "a setting is a text, a whole number, `true` or `false`, and no {}",
                        other.type_str()
                    ),
                });
            }
        };
        settings.set(&key, text, origin)?;
    }
    Ok(())
}
