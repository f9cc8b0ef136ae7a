//! Signals as Modbus sees them. python/tests has the same through real clients.

use twinstep_sim::fieldbus::{Refusal, Table};
use twinstep_sim::{Change, Simulation};

use crate::scenes::{ByName, refusal, start, start_files};

const MAP: &str = "modbus:
  map:
    - {signal: speed, holding_register: 10}
    - {signal: speed, input_register: 0, type: int16, gain: 1000}
    - {signal: run, coil: 3}";

fn write(run: &mut Simulation, table: Table, first: u16, words: &[u16]) -> Result<(), Refusal> {
    let model = run.model().clone();
    for (name, value) in model.modbus().unwrap().changes(run, table, first, words)? {
        run.apply(Change::Set(model.signal(name).unwrap(), value)).unwrap();
    }
    Ok(())
}

#[test]
fn a_real_is_an_ieee_single_with_its_high_word_first_unless_told() {
    for (order, words) in [("", [0xbfc0, 0]), ("\n  low_word_first: true", [0, 0xbfc0])] {
        let mut run = start(&format!("{MAP}{order}"));
        let model = run.model().clone();
        write(&mut run, Table::HoldingRegisters, 10, &words).unwrap();
        assert_eq!(run.get("speed"), -1.5);
        assert_eq!(
            model.modbus().unwrap().read(&run, Table::InputRegisters, 0, 1),
            Ok(vec![(-1500i16).cast_unsigned()])
        );
    }
}

#[test]
fn a_bad_write_changes_nothing_and_a_repeated_one_is_not_logged() {
    let mut run = start(MAP);
    let mut write = |table, first, words: &[u16]| write(&mut run, table, first, words);
    assert_eq!(write(Table::HoldingRegisters, 10, &[0x4000]), Err(Refusal::Address));
    assert_eq!(write(Table::HoldingRegisters, 10, &[0x4000, 0, 7]), Err(Refusal::Address));
    assert_eq!(write(Table::HoldingRegisters, 10, &[0x7fc0, 0]), Err(Refusal::Value));
    assert_eq!(write(Table::Coils, 4, &[0]), Err(Refusal::Address));
    (0..3).for_each(|_| write(Table::Coils, 0, &[0, 0, 0, 1]).unwrap());
    assert_eq!((run.get("speed"), run.get("run"), run.journal().len()), (0.0, 1.0, 1));
}

#[test]
fn located_variables_have_conventional_addresses() {
    let program = "VAR_GLOBAL lamp AT %QX1.2 : BOOL := TRUE; raw AT %IW3 : INT := -2; hours AT %MD1 : DINT := 65537; END_VAR
        PROGRAM Main ; END_PROGRAM";
    let run = start_files(&[
        ("scene.yaml", "modbus: {}\ntasks: [{name: Main, programs: [main.st]}]"),
        ("main.st", program),
    ]);
    let read = |table, first, count| run.model().modbus().unwrap().read(&run, table, first, count).unwrap();
    assert_eq!(read(Table::Coils, 9, 2), [0, 1]);
    assert_eq!(read(Table::InputRegisters, 3, 1), [0xfffe]);
    assert_eq!(read(Table::HoldingRegisters, 2050, 2), [1, 1]);
}

#[test]
fn points_may_not_overlap_and_a_scene_cannot_choose_the_host() {
    let message = refusal(&format!("{MAP}\n    - {{signal: other, holding_register: 11}}\n  host: 0.0.0.0"));
    assert!(
        message.contains("address 11 is taken by `speed`") && message.contains("unknown key `host`"),
        "{message}"
    );
}
