//! These need avr-gcc and the Arduino core, so .ci/steps/boards runs them.

use twinstep_sim::Simulation;

use crate::scenes::{self, ByName};
use crate::{assert_near, printed};

fn board(id: &str, pins: &str) -> String {
    format!("  - {{id: {id}, use: arduino-uno, firmware: {id}.ino, pins: {{{pins}}}}}\n")
}

fn start_pair(pins: [&str; 2], sketches: [&str; 2]) -> Simulation {
    let scene = format!("parts:\n{}{}", board("board", pins[0]), board("other", pins[1]));
    scenes::start_files(&[("scene.yaml", &scene), ("board.ino", sketches[0]), ("other.ino", sketches[1])])
}

#[test]
#[ignore = "needs avr-gcc"]
fn the_servo_library_pulses_each_pin_every_20_ms() {
    let sketch = "#include <Servo.h>\nServo a, b;
        void setup() { a.attach(9); b.attach(4); a.write(45); b.writeMicroseconds(2000); Serial.begin(9600); Serial.print(a.read()); }
        void loop() {}";
    let mut run = scenes::start_files(&[("a.ino", sketch)]);
    run.until("55ms");
    assert_near(run.get("board.D9.pulse"), (544.0 + 1856.0 / 4.0) * 1e-6, 2e-6);
    assert_near(run.get("board.D4.pulse"), 2e-3, 2e-6);
    assert_eq!(
        ["60ms", "61ms", "80ms", "81ms"].map(|time| run.until(time).get("board.D9")),
        [0.0, 1.0, 0.0, 1.0]
    );
    assert_eq!(printed(&run), "45");
}

#[test]
#[ignore = "needs avr-gcc"]
fn wire_carries_a_question_and_its_answer_between_two_boards() {
    let master = "#include <Wire.h>
        void setup() { Serial.begin(115200); Wire.begin(); delay(1);
          for (byte address = 7; address < 9; address++) { Wire.beginTransmission(address); Wire.write(20); Serial.print(Wire.endTransmission()); }
          Wire.requestFrom(8, 2); while (Wire.available()) { Serial.print(' '); Serial.print(Wire.read()); } }
        void loop() {}";
    let slave = "#include <Wire.h>\nbyte last;
        void setup() { Wire.begin(8); Wire.onReceive(take); Wire.onRequest(give); }
        void take(int) { last = Wire.read(); }
        void give() { Wire.write(last + 1); Wire.write(last * 2); }
        void loop() {}";
    assert_eq!(printed(start_pair(["SDA: sda, SCL: scl"; 2], [master, slave]).until("10ms")), "20 21 40");
}

#[test]
#[ignore = "needs avr-gcc"]
fn software_serial_reads_another_boards_usart_and_spi_reads_its_own_output() {
    let reader = "#include <SoftwareSerial.h>\n#include <SPI.h>\n#include <EEPROM.h>\nSoftwareSerial port(2, 3);
        void setup() { Serial.begin(115200); port.begin(38400); SPI.begin(); EEPROM.write(3, SPI.transfer('>')); Serial.write(EEPROM.read(3)); }
        void loop() { if (port.available()) Serial.write(port.read()); }";
    let writer = "void setup() { Serial.begin(38400); delay(5); Serial.println(\"hello\"); }\nvoid loop() {}";
    assert_eq!(
        printed(start_pair(["D2: line, D11: loop, D12: loop", "D1: line"], [reader, writer]).until("20ms")),
        ">hello\n"
    );
}

#[test]
#[ignore = "needs avr-gcc"]
fn tabs_sources_and_named_libraries_are_built_together() {
    let mut run = scenes::start_files(&[
        ("scene.yaml", "parts: [{id: board, use: arduino-uno, firmware: sum/sum.ino, libraries: [shelf]}]"),
        (
            "sum/sum.ino",
            "\u{feff}#include <Tens.h>\r\nint ones();\r\nvoid setup() { show(tens() + ones()); }\r\nvoid loop() {}",
        ),
        ("sum/show.ino", "void show(int n) { Serial.begin(115200); Serial.print(n); }"),
        ("sum/ones.cpp", "int ones() { return 2; }"),
        ("shelf/Tens/src/Tens.h", "int tens();"),
        ("shelf/Tens/src/deep/tens.cpp", "#include <Four.h>\nint tens() { return 10 * FOUR; }"),
        ("shelf/Four/Four.h", "#define FOUR 4"),
        ("shelf/Unused/Unused.cpp", "#error not this one"),
    ]);
    assert_eq!(printed(run.until("1ms")), "42");
}

#[test]
#[ignore = "needs avr-gcc"]
fn a_compilers_error_is_shown_at_its_line() {
    for (sketch, words) in [
        ("void setup() {\n  dellay(1);\n}\nvoid loop() {}", ["a.ino:2", "'dellay' was not declared"]),
        ("\n#include <Absent.h>", ["a.ino:2", "`libraries:`"]),
        ("void setup() {}", ["undefined reference", "loop"]),
    ] {
        let error = scenes::load(&[("a.ino", sketch)]).err().unwrap().to_string();
        assert!(words.iter().all(|word| error.contains(word)), "{error}");
    }
}

#[test]
#[ignore = "needs avr-gcc"]
fn endless_recursion_names_the_function() {
    let sketch = "volatile int n;\n__attribute__((noinline)) void dive() { dive(); n++; }\nvoid setup() { dive(); }\nvoid loop() {}";
    let stopped =
        scenes::start_files(&[("a.ino", sketch)]).run_until("1s".parse().unwrap()).unwrap_err().to_string();
    assert!(stopped.contains("stack overflowed") && stopped.contains("in `dive`"), "{stopped}");
}

#[test]
#[ignore = "needs avr-gcc"]
fn wire_reads_an_mpu6050_in_the_counts_of_its_register_map() {
    let sketch = "#include <Wire.h>
        void point(byte at) { Wire.beginTransmission(0x68); Wire.write(at); }
        void show(byte at, byte words) { point(at); Wire.endTransmission(false); Wire.requestFrom(0x68, 2 * words);
          while (words--) { int high = Wire.read(); Serial.print(high << 8 | Wire.read()); Serial.print(' '); } }
        void setup() { Serial.begin(115200); Wire.begin(); show(0x74, 1); show(0x3D, 1);
          point(0x6B); Wire.write(0); Wire.endTransmission(); point(0x1B); Wire.write(8); Wire.write(8); Wire.endTransmission();
          show(0x3B, 7); }
        void loop() {}";
    let scene = format!(
        "physics: {{gravity: [0, -9.80665, 0], bodies: [{{id: b, kind: kinematic, radius: 1, spin: [0, 100 deg/s, 0]}}]}}\nparts:\n{}  \
         - {{id: imu, use: mpu6050, on: b, temperature: 26.53, pins: {{vcc: rail, sda: sda, scl: scl}}}}",
        board("board", "5V: rail, A4: sda, A5: scl")
    );
    let mut run = scenes::start_files(&[("scene.yaml", &scene), ("board.ino", sketch)]);
    // Who it is; nothing while it sleeps; then 1 g of ±4, 10 K below 36.53 °C, and 100°/s of ±500.
    assert_eq!(printed(run.until("20ms")), "104 0 0 8192 0 -3400 0 6550 0 ");
}
