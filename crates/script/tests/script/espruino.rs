//! Expected values follow Espruino's reference.

use twinstep_base::{Fault, Random, Sources, Time};
use twinstep_script::espruino::{BUTTON, Drive, Espruino, PinChange};

struct Board {
    espruino: Espruino,
    now: Time,
    changes: Vec<(Time, PinChange)>,
}

impl Board {
    fn new(text: &str) -> Board {
        let file = Sources::default().add("a.js", text);
        let espruino = Espruino::new(file, text, Random::new(1, "board"), Time::ZERO).unwrap();
        Board { espruino, now: Time::ZERO, changes: vec![] }
    }

    fn try_until(&mut self, millis: u64) -> Result<(), Fault> {
        while self.espruino.next_event() < Time::from_millis(millis) {
            self.now = self.now.max(self.espruino.next_event());
            self.espruino.run(self.now)?;
            let mut changes = vec![];
            self.espruino.drain_changes(&mut changes);
            self.changes.extend(changes.into_iter().map(|change| (self.now, change)));
        }
        self.now = Time::from_millis(millis);
        Ok(())
    }

    fn until(mut self, millis: u64) -> Board {
        self.try_until(millis).unwrap();
        self
    }

    fn set(mut self, pin: usize, level: bool) -> Board {
        self.espruino.set_level(self.now, pin, Some(level));
        self
    }

    fn printed(mut self) -> String {
        let mut text = String::new();
        self.espruino.drain_console(&mut text);
        text
    }

    /// When A0 changed, in microseconds.
    fn edges(&self) -> Vec<u64> {
        let of_a0 = self.changes.iter().filter(|(_, change)| change.pin == 0);
        of_a0.map(|(time, _)| time.div_floor(Time::from_micros(1))).collect()
    }
}

fn printed(text: &str) -> String {
    Board::new(text).until(1).printed()
}

#[test]
fn pulses_queue_and_do_not_block() {
    let board =
        Board::new("digitalPulse(A0, 1, [5, 2, 4]); A0.pulse(0, 1); A0.pulse(1, 0.5); print(getTime())")
            .until(20);
    assert_eq!(board.edges(), [0, 5000, 7000, 11_000, 12_000, 12_500]);
    assert_eq!(board.printed(), "0\n");
}

#[test]
fn a_write_that_is_undone_makes_a_pulse_and_a_pulse_of_no_length_waits() {
    let board =
        Board::new("A0.set(); A0.reset(); A0.pulse(1, 2); digitalPulse(A0, 1, 0); print(getTime())").until(9);
    assert_eq!((board.edges(), board.printed()), (vec![0, 50, 50, 2050], "0.00205\n".into()));
}

#[test]
fn a_loop_can_wait_for_the_clock_or_a_pin_and_timers_wait_for_it() {
    let text = "setTimeout(() => print('timer'), 1); while (Date.now() < 10); A0.set();
        while (!BTN.read()); A0.reset(); print('pressed')";
    let board = Board::new(text).until(30).set(BUTTON, true).until(40);
    let edges = board.edges();
    assert!((10_000..=10_050).contains(&edges[0]) && (30_000..=30_050).contains(&edges[1]), "{edges:?}");
    assert!(board.printed().ends_with("pressed\ntimer\n"));
}

#[test]
fn a_loop_that_waits_for_ever_is_a_fault_after_two_seconds() {
    let mut board = Board::new("print('go');\nwhile (true) BTN.read();").until(1_900);
    let fault = board.try_until(2_100).unwrap_err();
    assert!(fault.message.contains("endless loop"), "{fault}");
    assert!(fault.span.unwrap().start as usize >= "print('go');\n".len());
}

#[test]
fn a_serial_port_sends_frames_with_parity() {
    let board = Board::new("Serial1.setup(1000, {tx: A0, parity: 'odd'}); Serial1.write(0x35)").until(30);
    // At rest, start, 1 0 1 0 1 1 0 0, parity and stop.
    assert_eq!(board.edges(), [0, 10, 11, 12, 13, 14, 15, 17, 19].map(|bit| 1000 * bit));
}

#[test]
fn map_in_place_regroups_bits() {
    let text = "var to = new Uint8Array(4), from = new Uint8Array([0x12, 0x34]);
        E.mapInPlace(from, to, undefined, 4); print(to.join('')); E.mapInPlace(from, to, x => 2 * x, -4); print(to.join(''))";
    assert_eq!(printed(text), "1234\n4286\n");
}

#[test]
fn an_interval_does_not_drift_and_can_be_changed() {
    let text = "var n = 0, id = setInterval(step => { A0.toggle(); if ((n += step) == 1000) changeInterval(id, 5); }, 0.3, 1)";
    assert_eq!(Board::new(text).until(311).edges()[999..], [300_000, 305_000, 310_000]);
}

#[test]
fn pwm_takes_a_new_width_at_the_next_period_and_stops_at_a_write() {
    let text = "analogWrite(A0, 0.25, {freq: 100}); setTimeout('A0.pwm(0.5, {freq: 100})', 1); setTimeout('A0.set()', 17)";
    assert_eq!(Board::new(text).until(100).edges(), [0, 2500, 10_000, 15_000, 17_000]);
}

#[test]
fn a4_has_a_dac_and_analog_inputs_read_from_0_to_1() {
    let mut board = Board::new("analogWrite(A4, 0.3); print(analogRead(C0).toFixed(3))");
    board.espruino.set_volts([Some(1.1); 33]);
    let board = board.until(1);
    assert_eq!(board.changes.last().unwrap().1.drive, Drive::Analog(0.3));
    assert_eq!(board.printed(), "0.333\n");
}

#[test]
fn a_watch_on_the_button_fires_once_on_a_press_after_25_ms_without_bounce() {
    let board = Board::new("setWatch(e => print(e.state, e.time, getTime(), e.pin), BTN)");
    let board = board.until(10).set(BUTTON, true).until(12).set(BUTTON, false).until(15).set(BUTTON, true);
    assert_eq!(
        board.until(100).set(BUTTON, false).until(200).set(BUTTON, true).until(300).printed(),
        "true 0.015 0.04 B12\n"
    );
}

#[test]
fn last_time_is_that_of_the_last_edge_of_either_kind() {
    let board = Board::new("setWatch(e => print(e.lastTime, e.time), B3, {repeat: true, edge: 'falling'})");
    assert_eq!(board.until(10).set(19, true).until(30).set(19, false).until(40).printed(), "0.01 0.03\n");
}

#[test]
fn an_array_of_pins_is_a_number_and_modes_follow_use_until_they_are_set() {
    let text = "[A0, A1, A2].forEach(pin => pin.mode('output')); digitalWrite([A2, A1, A0], 6);
        print(digitalRead([A0, A1, A2]), A0.getMode()); B0.set(); B0.read(); pinMode('B1', 'input_pullup');
        print(getPinMode(B0), B1.read(), [LED1, 'x'], {a: new Uint8Array(2)})";
    assert_eq!(printed(text), "3 output\ninput true [ A13, \"x\" ] { \"a\": new Uint8Array([0, 0]) }\n");
}

#[test]
fn the_numeric_helpers_give_their_documented_values() {
    let text = "var wave = [1, 0, -1, 0]; E.FFT(wave);
        print(E.clip(5, 0, 2), E.sum('ab'), E.variance([1, 3], 2), E.convolve([1, 2], [3, 4], 1), E.interpolate([0, 10], 0.25),
            E.reverseByte(0b10010000), E.CRC32('123456789').toString(16), E.HSBtoRGB(0.5, 1, 1, true), wave[1], Math.wrap(-1, 4))";
    assert_eq!(printed(text), "2 195 2 10 2.5 9 cbf43926 [ 0, 255, 255 ] 0.5 3\n");
}

#[test]
fn the_servo_module_sweeps_the_pulse_over_the_time_asked() {
    let text =
        "var s = require('servo').connect(A0); s.move(0, 20, () => s.move(1, 40, () => print(getTime())))";
    let board = Board::new(text).until(500);
    let widths: Vec<u64> = board.edges().chunks(2).map(|pulse| pulse[1] - pulse[0]).collect();
    assert_eq!((widths, board.printed()), (vec![1000, 1000, 1000, 1500, 2000], "0.1\n".into()));
}

#[test]
fn on_init_runs_once_and_the_prompt_evaluates_what_is_typed() {
    assert_eq!(printed("function onInit() { print(1); }\nonInit();"), "1\n");
    let mut board = Board::new("function onInit() { reset = 41; }").until(1);
    board.espruino.type_in("reset + 'é'.length\nnope\n".as_bytes());
    assert_eq!(board.until(2).printed(), "=42\nUncaught ReferenceError: nope is not defined\n");
}

#[test]
fn what_is_lacking_or_wrong_is_named() {
    for (text, words) in [
        ("new OneWire(A0)", "`OneWire` is not simulated"),
        ("I2C1.writeTo(1, 2)", "`setup`"),
        ("Serial1.setup(9600, {cts: A0})", "`cts`"),
        ("E.getTemperature()", "`E.getTemperature` is not simulated"),
        ("require('Wifi')", "`Wifi` is not simulated"),
        ("digitalWrite(undefined, 1)", "Invalid pin"),
        ("analogRead(B5)", "B5 is not an analog input"),
        ("digitalPulse(A0, 1, NaN)", "pulse time"),
        ("for (;;) A0.toggle()", "endless loop"),
        ("for (;;) setTimeout(print, 5)", "timers"),
        ("A0.mode('output'); setWatch(() => { for (;;); }, A0); A0.set()", "endless loop"),
    ] {
        let fault = Board::new(text).try_until(10).unwrap_err();
        assert!(fault.message.contains(words), "{text}: {fault}");
    }
}

#[test]
fn a_callback_that_waits_goes_on_in_whichever_thread_has_the_board() {
    let text = "function deep() { deep(); }
        setTimeout(() => { while (!B3.read()); try { deep(); } catch (e) { print(e.name, getTime() >= 0.04); } }, 1)";
    let board = (2..5).fold(Board::new(text), |board, tens| {
        std::thread::spawn(move || board.until(10 * tens)).join().unwrap()
    });
    assert_eq!(board.set(19, true).until(50).printed(), "RangeError true\n");
}

#[test]
fn a_board_can_be_dropped_while_a_callback_waits_and_catches_everything() {
    let board = Board::new("print('on'); for (;;) try { B3.read(); } catch (e) {}").until(5);
    assert_eq!(board.printed(), "on\n");
}
