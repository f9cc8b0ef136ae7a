//! ELF, as avr-gcc links it.

use object::elf::{EM_AVR, PT_LOAD};
use object::read::elf::{ElfFile32, FileHeader, ProgramHeader};
use object::{Endianness, Object, ObjectSection, ObjectSymbol, SymbolKind};
use twinstep_base::Diagnostic;

use super::{Firmware, Image, another_chip};

impl Firmware {
    pub fn from_elf(bytes: &[u8]) -> Result<Firmware, Diagnostic> {
        const SIXTY_FOUR_BITS: &[u8] = b"\x7fELF\x02";
        if bytes.starts_with(SIXTY_FOUR_BITS) {
            return Err(another_chip("it is a 64-bit program"));
        }
        let damaged = |reason: &str| {
            Diagnostic::error(format!("the firmware is not a whole ELF file: {reason}"))
                .help("build it again")
        };
        let file = ElfFile32::<Endianness>::parse(bytes).map_err(|error| damaged(&error.to_string()))?;
        let endian = file.endian();
        if file.elf_header().e_machine(endian) != EM_AVR {
            return Err(another_chip(&format!("its architecture is {:?}", file.architecture())));
        }
        if let Some(device) = device(&file).filter(|device| !matches!(*device, "atmega328p" | "atmega328")) {
            return Err(another_chip(&format!("it was built for the {device}")));
        }
        let mut image = Image::default();
        for segment in file.elf_program_headers().iter().filter(|segment| segment.p_type(endian) == PT_LOAD) {
            let data = segment.data(endian, bytes).map_err(|()| damaged("a segment lies outside it"))?;
            if !data.is_empty() {
                image.place(segment.p_paddr(endian) as usize, data)?;
            }
        }
        let functions =
            file.symbols().filter(|symbol| symbol.kind() == SymbolKind::Text).filter_map(|symbol| {
                let start = symbol.address() as u32;
                Some((
                    start..start.saturating_add(symbol.size() as u32),
                    plain_name(symbol.name().ok()?).into(),
                ))
            });
        Ok(Firmware { functions: functions.collect(), ..image.finish()? })
    }
}

/// The chip that avr-libc's start-up code has noted. Its name is the last string of the note.
fn device<'a>(file: &ElfFile32<'a, Endianness>) -> Option<&'a str> {
    let note = file.section_by_name(".note.gnu.avr.deviceinfo")?.data().ok()?;
    str::from_utf8(note.split(|&byte| byte == 0).rfind(|text| !text.is_empty())?).ok()
}

/// `_Z7recursei` is C++'s name for the free function `recurse`. Other names are left as they are.
fn plain_name(symbol: &str) -> &str {
    let plain = symbol.strip_prefix("_ZL").or(symbol.strip_prefix("_Z")).and_then(|rest| {
        let (length, rest) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit())?);
        rest.get(..length.parse().ok()?)
    });
    plain.unwrap_or(symbol)
}
