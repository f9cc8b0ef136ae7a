//! Builds with avr-gcc and an installed Arduino core, with the options of the core's `platform.txt`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use twinstep_base::StateHash;

use super::libraries::{Needs, files_in, is_source, libraries_in};
use super::{Sketch, prototypes, run};
use crate::cache::cache_folder;
use crate::load::has_extension;
use crate::trace::AtomicFile;

const CORES: [&str; 2] =
    ["/usr/share/arduino/hardware/arduino/avr", "/usr/share/arduino/hardware/archlinux-arduino/avr"];

/// avr-gcc 5 leaves `DECIMAL_DIG` undefined in C++, and the core uses it.
const OPTIONS: &str = "-mmcu=atmega328p -Os -w -flto -ffunction-sections -fdata-sections -DF_CPU=16000000L \
    -DARDUINO=10819 -DARDUINO_AVR_UNO -DARDUINO_ARCH_AVR -DDECIMAL_DIG=__DECIMAL_DIG__";
const CPP_OPTIONS: &str =
    "-std=gnu++11 -fpermissive -fno-exceptions -fno-threadsafe-statics -Wno-error=narrowing";

/// For one source file: memory, and seconds of CPU.
const MOST_BYTES: u64 = 1 << 30;
const MOST_SECONDS: u32 = 120;

pub struct Toolchain {
    version: String,
    /// The folder that holds `cores`, `variants` and `libraries`.
    platform: PathBuf,
}

impl Toolchain {
    pub fn find() -> Option<Toolchain> {
        let platform =
            CORES.into_iter().map(PathBuf::from).find(|core| core.join("cores/arduino").is_dir())?;
        Some(Toolchain { version: run(Command::new("avr-gcc").arg("--version")).ok()?, platform })
    }

    /// Gives the path of the ELF file, or what the failing tool printed.
    pub fn build(&self, sketch: &Sketch, servo: &Path, scratch: &Path) -> Result<PathBuf, String> {
        let roots =
            sketch.libraries.iter().cloned().chain([self.platform.join("libraries"), servo.to_owned()]);
        let needs = Needs::of(sketch, &roots.flat_map(|root| libraries_in(&root)).collect::<Vec<_>>());
        let (joined, elf) = (scratch.join("sketch.cpp"), scratch.join("sketch.elf"));
        fs::write(&joined, prototypes::join(&sketch.tabs)).map_err(|error| error.to_string())?;
        let sources: Vec<PathBuf> = [joined].into_iter().chain(needs.sources).collect();
        let folders: Vec<PathBuf> = needs.include_folders.into_iter().collect();
        let objects = self.compile(&sources, &folders, &scratch.join("sketch"))?;
        let mut link = Command::new("avr-gcc");
        link.args(OPTIONS.split(' ')).args(["-fuse-linker-plugin", "-Wl,--gc-sections", "-o"]).arg(&elf);
        run(link.args(objects).arg(self.core(scratch)?).arg("-lm"))?;
        Ok(elf)
    }

    fn compile(&self, sources: &[PathBuf], folders: &[PathBuf], stem: &Path) -> Result<Vec<PathBuf>, String> {
        let core = ["cores/arduino", "variants/standard"].map(|folder| self.platform.join(folder));
        let compile = |(index, source): (usize, &PathBuf)| {
            let object = stem.with_extension(format!("{index}.o"));
            let language = if has_extension(source, &["cpp"]) { CPP_OPTIONS } else { "-std=gnu11" };
            let mut command = capped_compiler();
            command.args(OPTIONS.split(' ').chain(language.split(' ')));
            for folder in core.iter().chain(folders) {
                command.arg("-I").arg(folder);
            }
            run(command.arg("-c").arg(source).arg("-o").arg(&object)).map(|_| object)
        };
        sources.iter().enumerate().map(compile).collect()
    }

    /// The core as an archive. It takes seconds to compile, so it is kept in the user's cache.
    fn core(&self, scratch: &Path) -> Result<PathBuf, String> {
        let mut files = files_in(&self.platform.join("cores/arduino"), 1);
        let texts: Vec<_> = files.iter().map(|file| fs::read(file).unwrap_or_default()).collect();
        let name = format!("arduino-core-{}.a", StateHash::of(&(&self.version, OPTIONS, CPP_OPTIONS, texts)));
        let cached = cache_folder().map(|folder| folder.join(&name));
        if let Some(cached) = cached.clone().filter(|cached| cached.is_file()) {
            return Ok(cached);
        }
        files.retain(|file| is_source(file));
        let archive = scratch.join(name);
        let objects = self.compile(&files, &[], &scratch.join("core"))?;
        run(Command::new("avr-gcc-ar").arg("rcs").arg(&archive).args(objects))?;
        if let (Some(cached), Ok(bytes)) = (cached, fs::read(&archive)) {
            // Without a cache, the next build is only slower.
            AtomicFile::replace(&cached, bytes).ok();
        }
        Ok(archive)
    }
}

/// Macros and templates can grow without bound, and the compiler has no limit of its own.
fn capped_compiler() -> Command {
    if !cfg!(unix) {
        return Command::new("avr-gcc");
    }
    let caps = format!("ulimit -d {}; ulimit -t {MOST_SECONDS}", MOST_BYTES >> 10);
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", &format!("{{ {caps}; }} 2>/dev/null; exec avr-gcc \"$@\""), "sh"]);
    shell
}
