use twinstep_avr::registers::*;
use twinstep_sim::{Model, Options, Simulation, Time};

use crate::assembler::*;
use crate::scenes::{self, ByName};
use crate::{assert_near, printed, warnings};

pub fn hex(code: &Code) -> String {
    let record = |(row, bytes): (u16, &[u8])| {
        let fields = [&[bytes.len() as u8], &(16 * row).to_be_bytes()[..], &[0], bytes].concat();
        let checksum = fields.iter().fold(0u8, |sum, byte| sum.wrapping_sub(*byte));
        format!(":{}{checksum:02X}\n", fields.iter().map(|byte| format!("{byte:02X}")).collect::<String>())
    };
    (0..).zip(code.bytes().chunks(16)).map(record).collect::<String>() + ":00000001FF\n"
}

/// `keys` go into the board, and `rest` after it.
fn scene(keys: &str, rest: &str) -> String {
    format!("parts:\n  - {{id: board, use: arduino-uno, firmware: a.hex, {keys}}}\n{rest}")
}

fn start(code: &Code, keys: &str, rest: &str) -> Simulation {
    scenes::start_files(&[("scene.yaml", &scene(keys, rest)), ("a.hex", &hex(code))])
}

/// Prints each register as a byte, at 1 Mbaud.
pub fn print(code: Code, addresses: &[usize]) -> Code {
    let send = |code: Code, &address: &usize| {
        code.wait(UCSR0A, 5).then(&[0x9100, address as u16, 0x9300, UDR0 as u16])
    };
    addresses.iter().fold(code.set(&[(UCSR0B, 0x08)]), send)
}

fn printed_word(simulation: &Simulation) -> f64 {
    u16::from_le_bytes(simulation.console("board").try_into().unwrap()).into()
}

#[test]
fn an_output_has_25_ohms_a_pull_up_35_kilohms_and_an_overload_is_reported() {
    let code = Code::default().set(&[(DDRD, 0x0C), (PORTD, 0x1C)]);
    let circuit = "circuit:\n  text: |\n    * loads\n    R1 a 0 225\n    R2 b 0 25\n    R3 c 0 15k\n";
    let mut run = start(&code, "pins: {D2: a, D3: b, D4: c}", circuit);
    run.until("2ms");
    for (signal, volts) in [("v(a)", 4.5), ("v(b)", 2.5), ("board.D4.volts", 1.5)] {
        assert_near(run.get(signal), volts, 1e-6);
    }
    assert_eq!(run.get("board.D4"), 0.0);
    assert_eq!(
        warnings(&run),
        "`board` at 1 ms: pin D3 is overloaded: 100 mA flows in it, and its limit is 40 mA"
    );
}

#[test]
fn firmware_times_a_capacitor_to_within_a_few_cycles() {
    let code = Code::default().set(&[(DDRD, 4), (TCCR1B, 1), (PORTD, 4)]).wait(PIND, 3);
    let circuit = "circuit:\n  text: |\n    * RC\n    R1 a b 9975\n    C1 b 0 230n\n";
    let mut run = start(&print(code, &[TCNT1L, TCNT1H]), "pins: {D2: a, D3: b}", circuit);
    let crossing = 10e3 * 230e-9 * twinstep_base::math::ln(5.0 / (5.0 - 2.6));
    assert_near(printed_word(run.until("5ms")), 16e6 * crossing, 40.0);
}

#[test]
fn the_converter_samples_a_ramp_at_the_instant_that_it_holds_it() {
    let code = Code::default().set(&[(ADMUX, 0x40), (ADCSRA, 0xC7)]).wait(ADCSRA, 4);
    let circuit = "circuit:\n  text: |\n    * ramp\n    V1 a 0 PWL(0 0 1m 5)\n";
    let mut run = start(&print(code, &[ADCL, ADCH]), "pins: {A0: a}", circuit);
    let held: f64 = (6.0 + 128.0 * (1.0 + 13.5)) / 16e6;
    assert_eq!(printed_word(run.until("1ms")), (1024.0 * held / 1e-3).floor());
}

#[test]
fn a_load_that_pulls_the_supply_down_browns_the_board_out() {
    let code = print(Code::default(), &[MCUSR]).set(&[(DDRB, 0x20), (PORTB, 0x20)]);
    for (pin, volts) in [("5V", 5), ("VIN", 7)] {
        let circuit = format!(
            "circuit:\n  text: |\n    * a tired battery\n    V1 cell 0 {volts}\n    R1 cell rail 3\n    \
             I1 rail 0 PULSE(0 1.2 10m 1u 1u 10m 1)\n"
        );
        let mut run = start(&code, &format!("pins: {{{pin}: rail}}"), &circuit);
        let levels = ["9ms", "15ms", "25ms"].map(|time| run.until(time).get("board.D13"));
        assert_eq!((levels, run.console("board")), ([1.0, 0.0, 1.0], &[0x01, 0x05][..]), "{pin}");
        assert!(warnings(&run).contains("brown-out"));
    }
}

#[test]
fn usb_carries_half_an_ampere_and_its_fuse_trips_at_more() {
    let code = Code::default();
    let load = |ohms| {
        start(&code, "pins: {5V: rail}", &format!("circuit:\n  text: |\n    * load\n    R1 rail 0 {ohms}\n"))
    };
    assert_eq!(warnings(load(10).until("2s")), "");
    let overloaded = warnings(load(3).until("2s"));
    assert!(overloaded.contains("fuse") && overloaded.contains("brown-out"), "{overloaded}");
}

#[test]
fn a_pin_is_sampled_within_the_tick_from_its_edges() {
    let code = Code::default().set(&[(DDRB, 0x20), (PORTB, 0x20)]).delay(1000).set(&[(PORTB, 0)]);
    let mut run = start(&code, "", "");
    let pin = run.model().signal("board.D13").unwrap();
    run.follow(&[pin]);
    run.until("1ms");
    assert_eq!(
        [0, 100, 250, 251].map(|micros| run.read_at(pin, Time::from_micros(micros)).number()),
        [0.0, 1.0, 1.0, 0.0]
    );
    assert_eq!(run.get("board.D13.pulse"), 4004.0 / 16e6);
}

#[test]
fn typed_text_reaches_the_firmware_and_two_boards_talk_over_a_wire() {
    let echo = print(Code::default().set(&[(UCSR0B, 0x18)]).wait(UCSR0A, 7).save(&[UDR0]), &[RAM_START]);
    let rest = "  - {id: first, use: arduino-uno, firmware: a.hex, pins: {D1: line}}\ninputs: [{at: 1ms, type: {first: x}}]";
    let mut run = start(&echo, "pins: {D0: line}", rest);
    assert_eq!((printed(run.until("1ms")), printed(run.until("2ms"))), ("".into(), "x".into()));
}

#[test]
fn eeprom_outlives_a_power_cycle_a_reset_and_with_a_file_the_run() {
    // Reads cell 0, adds one (`inc r16`), and writes it back.
    let count = Code::default().set(&[(EECR, 1)]).then(&[0x9100, EEDR as u16, 0x9503, 0x9300, EEDR as u16]);
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("scene.yaml");
    std::fs::write(folder.path().join("a.hex"), hex(&print(count.set(&[(EECR, 4), (EECR, 2)]), &[EEDR])))
        .unwrap();
    std::fs::write(&path, scene("eeprom: kept.eeprom", "inputs: [{at: 5ms, power_cycle: true}]")).unwrap();
    let start = || Simulation::new(Model::load(&path, &Options::default()).unwrap()).unwrap();
    let mut run = start();
    assert_eq!(run.until("10ms").console("board"), [0, 1]);
    run.reset().unwrap();
    assert_eq!(run.until("1ms").console("board"), [2]);
    run.keep_files().unwrap();
    assert_eq!(start().until("1ms").console("board"), [3]);
}

#[test]
fn two_boards_cannot_keep_their_eeproms_in_one_file() {
    let scene = "parts:
  - {id: a, use: arduino-uno, firmware: a.hex, eeprom: kept.eeprom}
  - {id: b, use: arduino-uno, firmware: a.hex, eeprom: ./kept.eeprom}";
    let error = scenes::load(&[("scene.yaml", scene), ("a.hex", &hex(&Code::default()))]).err().unwrap();
    assert!(error.to_string().contains("give each a file of its own"), "{error}");
}

#[test]
fn a_snapshot_goes_on_with_the_same_bits() {
    let code = Code::default().set(&[
        (DDRD, 0x20),
        (OCR0B, 77),
        (TCCR0A, 0x23),
        (TCCR0B, 3),
        (ADMUX, 0x40),
        (ADCSRA, 0xE7),
    ]);
    let mut run = start(
        &code,
        "pins: {D5: a, A0: b}",
        "circuit:\n  text: |\n    * filter\n    R1 a b 1k\n    C1 b 0 1u\n",
    );
    let snapshot = run.until("7ms").snapshot();
    let hash = run.until("20ms").hash();
    run.restore(&snapshot).unwrap();
    assert_eq!(run.until("20ms").hash(), hash);
}

#[test]
fn a_crash_stops_the_run_and_keeps_what_was_printed() {
    let mut run =
        start(&print(Code::default().set(&[(GPIOR0, b'k')]), &[GPIOR0]).delay(6000).then(&[0x9404]), "", "");
    let stopped = run.run_until(Time::from_millis(5)).unwrap_err().to_string();
    assert!(stopped.contains("at 1 ms: `board`: illegal opcode 0x9404, at address"), "{stopped}");
    assert_eq!(printed(&run), "k");
}

#[test]
fn bad_keys_are_refused_with_their_mend() {
    for (keys, words) in [
        ("pins: {D14: a}", "has no pin `D14`"),
        ("pins: {A4: a, SDA: b}", "they are one pin"),
        ("eeprom: a.hex", "ends in `.eeprom`"),
        ("eeprom: short.eeprom", "holds 2 bytes"),
        ("libraries: [here]", "only a sketch"),
    ] {
        let files =
            [("scene.yaml", &*scene(keys, "")), ("a.hex", &hex(&Code::default())), ("short.eeprom", "ab")];
        let error = scenes::load(&files).err().unwrap().to_string();
        assert!(error.contains(words), "{error}");
    }
}

#[test]
fn pins_that_toggle_fast_end_the_same_whether_or_not_each_edge_is_followed() {
    // Counts on port B for ever: `inc r20`, `out PORTB, r20`, and back. Port D has one early pulse.
    let code = Code::default()
        .set(&[(DDRB, 0x3F), (DDRD, 4), (PORTD, 4), (PORTD, 0)])
        .then(&[COUNT, 0xB945, 0xCFFD]);
    let mut runs = [(); 2].map(|()| start(&code, "", ""));
    let followed = runs[1].model().signal("board.D8").unwrap();
    runs[1].follow(&[followed]);
    let [plain, watched] = runs.each_mut().map(|run| run.until("3ms"));
    assert_eq!(plain.hash(), watched.hash());
    for (pin, cycles) in [("D2", 3.0), ("D8", 4.0), ("D13", 128.0)] {
        assert_near(plain.get(&format!("board.{pin}.pulse")), cycles / 16e6, 1e-12);
    }
}
