//! Reads the Uno's firmware, and the file that keeps its EEPROM between runs.

use std::path::PathBuf;

use twinstep_avr::{EEPROM_BYTES, Firmware};
use twinstep_base::Diagnostic;

use super::sketch;
use crate::load::{Loader, extension};
use crate::yaml::Spanned;

/// Debugging information makes an ELF file far larger than the flash.
const MOST_ELF_BYTES: u64 = 64 << 20;

pub fn load(name: &Spanned<String>, libraries: &[Spanned<String>], loader: &mut Loader) -> Option<Firmware> {
    let (path, named) = (loader.path(name), Some(name.span));
    let firmware =
        match (extension(&path).as_str(), libraries.first()) {
            ("ino", _) => {
                loader.text(name)?;
                let build = |loader: &mut Loader| sketch::build(&path, &folders(libraries, loader)?, loader);
                Firmware::from_elf(&loader.made(&path.with_extension("ino.built"), named, build)?)
            }
            (_, Some(library)) => Err(Diagnostic::error("only a sketch is built with `libraries`")
                .at(library.span)
                .help("remove them, or name the .ino as the firmware")),
            ("hex" | "ihex", _) => {
                loader.text(name).map(|file| Firmware::from_hex(file, loader.sources.text(file)))?
            }
            ("elf", _) => Firmware::from_elf(&loader.bytes_at(&path, named, MOST_ELF_BYTES)?),
            _ => Err(Diagnostic::error(format!("an Uno cannot run `{name}`"))
                .help("name a .hex, .elf or .ino file")),
        };
    firmware.map_err(|problem| loader.report(Diagnostic { span: problem.span.or(named), ..problem })).ok()
}

fn folders(names: &[Spanned<String>], loader: &Loader) -> Result<Vec<PathBuf>, Diagnostic> {
    let folder = |name: &Spanned<String>| {
        let missing = || Diagnostic::error(format!("there is no folder `{name}`")).at(name.span);
        Some(loader.path(name)).filter(|path| loader.is_folder(path)).ok_or_else(missing)
    };
    names.iter().map(folder).collect()
}

/// The 1024 bytes as they are, which is also what avrdude reads and writes as raw binary.
pub struct EepromFile {
    pub path: PathBuf,
    /// `None` before the first run.
    pub bytes: Option<[u8; EEPROM_BYTES]>,
}

impl EepromFile {
    /// A run replaces the file, so only what is plainly an EEPROM image may be named.
    pub fn load(name: &Spanned<String>, loader: &mut Loader) -> Option<EepromFile> {
        let path = loader.path(name);
        let problem = if extension(&path) != "eeprom" {
            Diagnostic::error("the name of an EEPROM file ends in `.eeprom`")
        } else if !loader.kept_files.insert(crate::load::tidied(&path)) {
            Diagnostic::error(format!("two boards would keep their EEPROM in `{name}`"))
                .help("give each a file of its own")
        } else if !loader.is_file(&path) {
            return Some(EepromFile { path, bytes: None });
        } else {
            let bytes = loader.bytes_at(&path, Some(name.span), 1 << 20)?;
            let message = format!("`{name}` holds {} bytes, but the EEPROM has {EEPROM_BYTES}", bytes.len());
            match bytes.try_into() {
                Ok(bytes) => return Some(EepromFile { path, bytes: Some(bytes) }),
                Err(_) => Diagnostic::error(message).help("remove the file to start from an erased EEPROM"),
            }
        };
        loader.report(problem.at(name.span));
        None
    }
}
