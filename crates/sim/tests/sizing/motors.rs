use std::f64::consts::TAU;

use twinstep_sim::sizing::{SizingOptions, Verdict};

use crate::scenes::{refusal, start};
use crate::{G, assert_near, size, table, try_size, window};

/// Up to 1 m/s at 2 m/s², and as far back down.
const TRIP: &str =
    "speed: {table: [[0, 0], [0.5, 1], [1, 1], [1.5, 0], [2, 0], [2.5, -1], [3, -1], [3.5, 0]]}";

fn lift(motor: &str) -> String {
    let motor = format!(
        "motor: {{ratio: 5, radius: 50 mm, efficiency: 0.8, back_efficiency: 0.5, inertia: 2 kgcm2, {motor}}}"
    );
    table("[0, 1, 0]", &format!("{TRIP}, {motor}"), "")
}

#[test]
fn a_motor_bears_the_losses_when_it_lifts_and_is_spared_them_when_it_lowers() {
    let report = size(&lift("rated_torque: 1, peak_torque: 3, max_speed: 3000 rpm"), "0s", "4s");
    let (drive, ratio) = (&report.drives[0], 100.0);
    let motor = drive.motor.as_ref().unwrap();
    let torque = |a: f64, gain: f64| 10.0 * (G + a) * gain / ratio + 2e-4 * ratio * a;
    let phases =
        [(2.0, 1.25), (0.0, 1.25), (-2.0, 1.25), (0.0, 1.0), (-2.0, 0.5), (0.0, 0.5), (2.0, 0.5), (0.0, 1.0)];
    let rms = (phases.iter().map(|&(a, gain)| torque(a, gain) * torque(a, gain)).sum::<f64>() / 8.0).sqrt();
    assert_near(motor.peak_torque, torque(2.0, 1.25), 1e-6);
    assert_near(motor.rms_torque, rms, 1e-3);
    assert_near(motor.max_speed, 100.0, 1e-6);
    assert_near(motor.inertia_ratio.unwrap(), 10.0 / (ratio * ratio * 2e-4), 1e-9);
    assert_near(drive.regenerated_energy, 0.5 * 10.0 * G * 1.0, 1e-3);
    assert_near(motor.margin.unwrap(), 1.0 - rms, 2e-2);
    assert_eq!((drive.verdict, motor.limited_by), (Verdict::Fits, Some("rms")));
}

#[test]
fn each_limit_alone_makes_a_motor_too_small_and_none_clips_the_effort() {
    let motors = [
        ("rated_torque: 0.9", "rms"),
        ("peak_torque: 1.4", "peak"),
        ("max_speed: 900 rpm", "speed"),
        ("max_inertia_ratio: 3", "inertia"),
        ("curve: [[0, 3], [50, 3], [150, 0]]", "peak"),
        ("peak_torque: 2, rated_speed: 70, max_speed: 300", "peak"),
    ];
    for (motor, limit) in motors {
        let drive = &size(&lift(motor), "0s", "4s").drives[0];
        assert_eq!(
            (drive.verdict, drive.motor.as_ref().unwrap().limited_by),
            (Verdict::TooSmall, Some(limit)),
            "{motor}"
        );
        assert_near(drive.peak, 10.0 * (G + 2.0), 1e-6);
    }
}

#[test]
fn a_reserve_fails_a_motor_that_only_just_fits() {
    let options = SizingOptions { reserve: 0.2, ..window("0s", "4s") };
    assert!(try_size(start(&lift("rated_torque: 1")), &options).unwrap().has_failure());
}

#[test]
fn a_screw_turns_once_for_each_lead() {
    let report = size(&table("[0, 1, 0]", &format!("{TRIP}, motor: {{lead: 20 mm}}"), ""), "0.6s", "0.9s");
    assert_near(report.drives[0].motor.as_ref().unwrap().rms_torque, 10.0 * G * 0.02 / TAU, 1e-6);
}

#[test]
fn a_motor_that_cannot_be_is_refused() {
    assert!(refusal(&lift("rated_torque: 2, peak_torque: 1")).contains("below `rated_torque`"));
    assert!(refusal(&lift("curve: [[10, 1], [5, 1]]")).contains("go backwards"));
    assert!(refusal(&lift("max_speed: 3 m/s")).contains("measures a speed"));
}

#[test]
fn the_page_shows_a_name_as_text() {
    let options = SizingOptions { charts: true, ..window("0s", "4s") };
    let page =
        try_size(start(&lift("name: <script>, rated_torque: 1")), &options).unwrap().html("<b>").unwrap();
    assert!(
        page.contains("&lt;script&gt;") && !page.contains("<script") && page.matches("<svg").count() == 3
    );
}
