use twinstep_avr::Firmware;
use twinstep_base::Sources;

use crate::assembler::*;

/// The message and line of the error in `text`.
fn hex_error(text: &str) -> Option<(String, usize)> {
    let mut sources = Sources::default();
    let error = Firmware::from_hex(sources.add("a.hex", text), text).err()?;
    Some((error.message, error.span.map_or(0, |span| sources.locate(span).line)))
}

#[test]
fn line_ends_blank_lines_and_letter_case_do_not_matter() {
    assert_eq!(hex_error(":02000000FFCF30\n:00000001FF"), None);
    assert_eq!(hex_error("\r\n :02000000ffcf30 \r\n\r\n:00000001ff\r\n\x1a"), None);
}

#[test]
fn a_damaged_hex_file_is_refused_at_its_line() {
    for (text, words, line) in [
        ("\n:02000000FFCF31\n:00000001FF", "ends in 31, but its bytes call for 30", 2),
        (":02000000FFCF30\n", "cut short", 1),
        ("hello", "not Intel HEX", 1),
        (":020000040800F2\n:02000000FFCF30\n:00000001FF", "another chip", 2),
        (":00000001FF", "no code", 0),
    ] {
        let (message, at) = hex_error(text).unwrap();
        assert!(message.contains(words) && at == line, "{message} at {at}");
    }
}

#[test]
fn start_up_code_for_another_chip_is_recognised() {
    let image = |vectors: usize, ram_end: u16| {
        let code = Code::default().then(&[0x940C, 2 * vectors as u16].repeat(vectors));
        code.then(&[0x2411, 0xBE1F, ldi(28, ram_end as u8), ldi(29, (ram_end >> 8) as u8)]).bytes()
    };
    let error = |bytes: Vec<u8>| Firmware::from_bytes(&bytes).err().map(|error| error.message);
    assert_eq!(error(image(26, 0x08FF)), None);
    assert!(error(image(57, 0x21FF)).unwrap().contains("Arduino Mega"));
    assert!(error(image(45, 0x08FF)).unwrap().contains("26 interrupt vectors"));
}

#[test]
fn a_file_that_is_no_avr_elf_is_refused() {
    assert!(Firmware::from_elf(b"\x7fELF\x01\x01").err().unwrap().message.contains("not a whole ELF"));
    assert!(Firmware::from_elf(b"\x7fELF\x02\x01").err().unwrap().message.contains("another chip"));
}
