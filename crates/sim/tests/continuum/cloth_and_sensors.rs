//! What sensors and `contacts` make of cloth, and of what turns fast.

use crate::scenes::{ByName, refusal, start};
use crate::{G, assert_near, mean_over, range};

/// A metre square, that hangs across the X axis at x = 1.
fn curtain(keys: &str, rest: &str) -> String {
    format!(
        "physics:
  bodies: [{{id: wall, kind: static, half: [0.05, 1, 1], pos: [2.05, 0, 0]}}]
  cloths: [{{id: curtain, size: [1, 1], points: [6, 6], pos: [1, 0.5, -0.5], rot: [0, 0, -90 deg], pinned_columns: [0], {keys}}}]
{rest}"
    )
}

#[test]
fn a_curtain_breaks_a_beam_unless_either_says_otherwise() {
    let sensors = "  sensors:
    - {tag: through, from: [0, 0.03, 0.02], to: [1.5, 0, 0]}
    - {tag: beside, from: [0, 0, 0.503], to: [1.5, 0, 0.503]}
    - {tag: short, from: [0, 0, 0], to: [0.997, 0, 0]}
    - {tag: named, from: [1.5, 0, 0], to: [0, 0, 0], body: curtain}
    - {tag: other, from: [0, 0, 0], to: [1.5, 0, 0], body: wall}";
    for (keys, through) in [("", 1.0), ("sensed: false", 0.0)] {
        let mut run = start(&curtain(keys, sensors));
        let tags = ["through", "beside", "short", "named", "other"].map(|tag| run.until("10ms").get(tag));
        assert_eq!(tags, [through, 0.0, 0.0, 1.0, 0.0]);
    }
}

#[test]
fn a_rope_that_falls_through_a_beam_between_two_steps_is_seen_once() {
    let mut run = start(
        "physics:
          step_dt_ms: 10
          cloths: [{id: rope, size: [1, 0], pos: [0, 0.5, 0], vel: [0, -10, 0]}]
          sensors: [{tag: eye, from: [0.52, 0.04, -1], to: [0.52, 0.04, 1]}]",
    );
    assert_eq!((0..10).map(|_| range(&mut run, "eye", 1).0).sum::<f64>(), 1.0);
}

#[test]
fn a_zone_sees_the_centre_of_a_loose_cloth_and_of_one_that_it_names() {
    let mut run = start(
        "physics:
          cloths:
            - {id: loose, size: [1, 1], points: [4, 4], pos: [-0.5, 1, -0.5]}
            - {id: hung, size: [0.2, 0], rot: [0, 0, -90 deg], pos: [3, 0, 0], pinned: [[0, 0]]}
          sensors:
            - {tag: low, min: [-0.1, -1, -0.1], max: [4, 0, 0.1]}
            - {tag: named, min: [-0.1, -1, -0.1], max: [4, 0, 0.1], body: hung}",
    );
    // It has fallen 1 m after 0.4515 s.
    assert_eq!(
        [run.until("450ms").get("low"), run.get("named"), run.until("453ms").get("low")],
        [0.0, 1.0, 1.0]
    );
}

#[test]
fn contacts_weigh_a_sheet_on_the_floor_and_a_ball_in_a_net() {
    let mut run = start(
        "physics:
          floor: true
          bodies: [{id: ball, radius: 0.05, mass: 0.5, pos: [2.25, 1.1, 0.25]}]
          cloths:
            - {id: sheet, size: [0.5, 0.5], points: [6, 6], pos: [0, 0.1, 0], mass: 0.3}
            - {id: net, size: [0.5, 0.5], points: [11, 11], pos: [2, 1, 0], damping: 20, pinned_rows: [0, 10], pinned_columns: [0, 10]}
          contacts: [{tag: down, a: floor, b: sheet, force_tag: lying}, {tag: caught, a: net, b: ball, force_tag: borne}]",
    );
    assert_eq!([run.until("90ms").get("down"), run.get("caught")], [0.0, 0.0]);
    assert_eq!([run.until("2s").get("down"), run.get("caught")], [1.0, 1.0]);
    assert_near(run.get("lying"), 0.3 * G, 1e-6);
    assert_near(mean_over(&mut run, "borne", 1000) / (0.5 * G), 1.0, 0.01);
    let twice = "physics: {cloths: [{id: c, size: [1, 1]}], contacts: [{tag: t, a: c, b: c}]}";
    assert!(refusal(twice).contains("are one cloth"));
}

#[test]
fn a_ranger_a_reflectance_sensor_and_a_light_sensor_see_a_curtain() {
    let parts = "parts:
  - {id: sonar, use: ultrasonic}
  - {id: eye, use: ir-reflectance, pos: [0.9955, 0.03, 0.02]}
  - {id: lamp, use: lamp, pos: [1.5, 0, 0], rot: [0, 180 deg, 0], pins: {plus: supply, minus: 0}}
  - {id: cell, use: battery, pins: {plus: supply, minus: 0}}
  - {id: light, use: ldr, lux: 0, pins: {a: x, b: 0}}";
    let mut run = start(&curtain("surface: {IrReflectance: 0.9}", parts));
    assert_near(run.until("100ms").get("sonar.distance"), 0.998, 1e-4);
    assert_near(run.get("eye.reading"), 0.9, 1e-3);
    assert_eq!(run.get("light.reading"), 0.0);
    let mut run = start(&curtain("sensed: false", parts));
    assert_near(run.until("100ms").get("sonar.distance"), 2.0, 1e-4);
    assert!(run.get("eye.reading") == 0.0 && run.get("light.reading") > 0.0);
}

#[test]
fn a_ranger_hears_no_echo_from_a_rug_that_it_looks_along() {
    let mut run = start(
        "physics: {floor: true, cloths: [{id: rug, size: [2, 1], pos: [-0.2, 0, -0.5]}]}
parts: [{id: sonar, use: ultrasonic, pos: [0, 0.05, 0]}]",
    );
    assert_eq!(run.until("5ms").get("sonar.distance"), 4.0);
}

#[test]
fn a_thin_blade_is_seen_each_time_that_it_turns_through_a_beam_or_a_lever() {
    let free = "bodies: [{id: blade, kind: kinematic, half: [0.2, 0.001, 0.001], spin: [0, 0, 70]}]";
    let hinged =
        "bodies: [{id: blade, half: [0.1, 0.001, 0.001], pos: [0.1, 0, 0], spin: [0, 0, 70], vel: [0, 7, 0]}]
  constraints: [{type: hinge, body: blade, anchor: [0, 0, 0], axis: [0, 0, 1]}]";
    // In 1 s it makes 11.14 turns, so each end passes the top 11 times.
    for (blade, passes) in [(free, 22.0), (hinged, 11.0)] {
        let mut run = start(&format!(
            "physics:
  gravity: [0, 0, 0]
  step_dt_ms: 10
  {blade}
  sensors: [{{tag: eye, from: [0, 0.198, -1], to: [0, 0.198, 1]}}, {{tag: clear, from: [0, 0.202, -1], to: [0, 0.202, 1]}}]
parts: [{{id: lever, use: bump-switch, pos: [0, 0.19, 0.003], rot: [0, 90 deg, 0], width: 0}}]"
        ));
        let (mut rises, mut were) = ([0.0; 3], [0.0; 3]);
        for _ in 0..100 {
            run.step().unwrap();
            let are = ["eye", "lever.pressed", "clear"].map(|signal| run.get(signal));
            (rises, were) = ([0, 1, 2].map(|k| rises[k] + are[k] * (1.0 - were[k])), are);
        }
        assert_eq!(rises, [passes, passes, 0.0], "{blade}");
    }
}
