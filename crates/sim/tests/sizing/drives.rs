use std::f64::consts::{SQRT_2, TAU};

use crate::scenes::{ByName, refusal, start, start_files};
use crate::{G, assert_near, size, table, try_size, window};

const UP: &str = "[0, 1, 0]";
const ALONG: &str = "[1, 0, 0]";
const STACK: &str = "{id: low, half: [0.2, 0.05, 0.2], pos: [0, 0.07, 0], mass: 4}, {id: top, half: [0.1, 0.05, 0.1], pos: [0, 0.17, 0], mass: 1}";
const SWAY: &str = "position: {sine: {offset: 0.05, amplitude: 0.05, hz: 1, phase: -90 deg}}";

#[test]
fn a_swaying_table_feels_the_mass_of_its_whole_stack() {
    let report = size(&table(ALONG, SWAY, STACK), "1s", "3s");
    let (drive, peak) = (&report.drives[0], 15.0 * 0.05 * TAU * TAU);
    assert_near(drive.peak, peak, 1e-3);
    assert_near(drive.rms, peak / SQRT_2, 1e-3);
    assert_near(drive.load_inertia, 15.0, 1e-9);
    assert_near(drive.ext_load.peak, 5.0 * (G * G + (peak / 15.0) * (peak / 15.0)).sqrt(), 1e-3);
    assert_near(report.bearings[0].radial.rms, 15.0 * G, 1e-3);
}

#[test]
fn each_driven_wheel_of_a_cart_feels_its_own_inertia_and_half_of_all_the_mass() {
    let side = |id: &str, z: f64| {
        [
            format!(
                "{{id: {id}, radius: 0.1, height: 0.04, pos: [0, 0.1, {z}], rot: [90 deg, 0, 0], mass: 1}}"
            ),
            format!("{{id: {id}_axle, type: hinge, body: {id}, body2: deck, axis: [0, 0, -1]}}"),
            format!("{{id: {id}_motor, joint: {id}_axle, speed: {{table: [[0.2, 0], [2.2, 10]]}}}}"),
        ]
    };
    let ([a, b, c], [x, y, z]) = (side("left", -0.3), side("right", 0.3));
    let cart = format!(
        "physics:
  floor: true
  bodies: [{{id: deck, half: [0.3, 0.02, 0.25], pos: [-0.15, 0.1, 0], mass: 12}}, {a}, {x},
    {{id: caster, on: deck, radius: 0.03, pos: [-0.25, -0.07, 0], mass: 1, friction: 0}},
    {{id: crate, half: [0.1, 0.05, 0.1], pos: [-0.15, 0.17, 0], mass: 5}}]
  constraints: [{b}, {y}]
  drives: [{c}, {z}]"
    );
    let (report, inertia) = (size(&cart, "1s", "2s"), (0.5 * 1.0 + 20.0 / 2.0) * 0.1 * 0.1);
    for drive in &report.drives {
        assert_near(drive.load_inertia, inertia, 1e-3);
        assert_near(drive.mean, inertia * 5.0, 1e-3);
    }
}

#[test]
fn a_box_that_slips_passes_on_only_mu_m_g() {
    let slipping = "{id: box, half: [0.1, 0.02, 0.1], pos: [0.3, 0.04, 0], mass: 5}";
    let report = size(&table(ALONG, "speed: {table: [[0.2, 0], [0.4, 2]]}", slipping), "0.21s", "0.39s");
    assert_near(report.drives[0].rms, 10.0 * 10.0 + 0.5 * 5.0 * G, 1e-3);
}

#[test]
fn a_tipping_box_pushes_back_with_its_spin() {
    // A box with half sides b and h, on a table that starts with a > g b / h, pivots on its rear edge:
    // α = (a h - g b) / (4/3 (b² + h²)), and the table gives it m (a - α h).
    let (b, h, a) = (0.03, 0.2, 4.0);
    let tall = format!("{{id: box, half: [{b}, {h}, 0.1], pos: [0, 0.22, 0], mass: 8}}");
    let mut run = start(&table(ALONG, "speed: {table: [[0.2, 0], [1.2, 4]]}", &tall));
    let spin_up = (a * h - G * b) / (4.0 / 3.0 * (b * b + h * h));
    assert_near(run.until("210ms").get("d.effort") - 10.0 * a, 8.0 * (a - spin_up * h), 1e-2);
}

#[test]
fn imposed_poses_are_the_same_bits_with_and_without_parts() {
    for drive in [SWAY, "speed: {table: [[0, 0], [0.3, 1.1], [0.7, 1.1], [0.75, 0]]}"] {
        let [mut bare, mut laden] =
            ["", STACK].map(|parts| start(&(table(UP, drive, parts) + "  step_dt_ms: 10")));
        for _ in 0..200 {
            bare.step().and(laden.step()).unwrap();
            assert_eq!(bare.get("table.y"), laden.get("table.y"));
        }
    }
}

#[test]
fn an_arm_that_is_solved_needs_the_efforts_of_one_that_is_only_imposed() {
    // A trace of air drag sends the second arm through the solver.
    let arm = |drag: f64| {
        start(&format!(
            "physics:
  bodies:
    - {{id: a, half: [0.3, 0.05, 0.1], pos: [0.3, 0, 0.1], rot: [0.2, 0.1, 0], mass: 4, damping: {{linear: {drag}}}}}
    - {{id: b, half: [0.1, 0.02, 0.05], pos: [0.9, 0.3, 0], mass: 2}}
    - {{id: c, half: [0.1, 0.02, 0.05], pos: [1.3, 0.6, 0.2], mass: 1}}
  constraints:
    - {{id: ja, type: hinge, body: a, anchor: [0, 0, 0], axis: [0, 1, 1], friction: 2, spring: {{stiffness: 3, damping: 1}}}}
    - {{id: jb, type: slider, body: a, body2: b, axis: [1, 0.2, 0]}}
    - {{id: jc, type: hinge, body: c, body2: b, anchor: [1.1, 0.5, 0], axis: [1, 0, 1]}}
  drives: [{{id: da, joint: ja, speed: 3}}, {{id: db, joint: jb, {SWAY}}}, {{id: dc, joint: jc, speed: {{sine: {{amplitude: 5, hz: 2}}}}}}]"
        ))
    };
    let [mut imposed, mut solved] = [0.0, 1e-12].map(arm);
    for signal in ["da.effort", "db.effort", "dc.effort", "ja.radial", "jb.moment", "jc.axial"] {
        assert_near(imposed.until("0.3s").get(signal), solved.until("0.3s").get(signal), 1e-6);
    }
}

#[test]
fn a_ramp_that_starts_inside_a_long_step_has_no_higher_peak() {
    for step in [2, 3, 10] {
        let scene = table(ALONG, "speed: {table: [[0.2033, 0], [0.4033, 0.6], [0.6, 0.6], [0.8, 0]]}", "");
        assert_near(
            size(&format!("{scene}  step_dt_ms: {step}"), "0s", "1s").drives[0].peak,
            10.0 * 3.0,
            1e-6,
        );
    }
}

#[test]
fn a_weak_drive_is_dragged_down_at_the_force_that_it_lacks() {
    let mut run = start(&table(UP, "position: 0, max_effort: 50", ""));
    assert_near(run.until("1s").get("d.velocity"), -(G - 5.0), 1e-3);
    assert_eq!((run.get("d.stalled"), run.get("d.effort").round()), (1.0, 50.0));
    assert!(size(&table(UP, "position: 0, max_effort: 50", ""), "0s", "1s").has_failure());
    assert!(!size(&table(UP, "position: 0, max_effort: 50, may_stall: true", ""), "0s", "1s").has_failure());
}

fn from_task(drive: &str, statement: &str, step_ms: u32) -> twinstep_sim::Simulation {
    let scene = table(ALONG, drive, STACK)
        + &format!("  step_dt_ms: {step_ms}\ntasks: [{{name: T, scan_time_ms: 10, programs: [p.st]}}]");
    let program = format!(
        "VAR_GLOBAL x : LREAL; END_VAR PROGRAM P VAR t : LREAL; END_VAR t := t + 0.01; {statement} END_PROGRAM"
    );
    start_files(&[("scene.yaml", &scene), ("p.st", &program)])
}

#[test]
fn a_position_or_a_speed_from_a_task_gives_the_effort_of_the_smooth_motion_at_any_step() {
    let ramps = [
        ("position: x", "x := SEL(t > 0.5, 0.0, (t - 0.5) * (t - 0.5));"),
        ("speed: x", "x := MAX(0.0, 2.0 * (t - 0.5));"),
    ];
    for ((drive, statement), step) in ramps.into_iter().flat_map(|ramp| [(ramp, 1), (ramp, 10)]) {
        let report = try_size(from_task(drive, statement, step), &window("0.1s", "1.5s")).unwrap();
        assert_near(report.drives[0].peak, 15.0 * 2.0, 1e-2);
        assert_eq!(report.jump_count, 0);
    }
}

#[test]
fn a_jump_in_speed_from_a_task_is_reported_and_left_out() {
    for (drive, statement) in [
        ("position: x", "x := MAX(0.0, 0.01 * (t - 0.503));"),
        ("speed: x", "x := SEL(t > 0.505, 0.0, 0.01);"),
    ] {
        let report = try_size(from_task(drive, statement, 1), &window("0.1s", "1s")).unwrap();
        assert_eq!((report.jump_count, report.jumps[0].time), (1, 0.5));
        assert_near(report.jumps[0].size, 0.01, 1e-6);
        assert!(report.drives[0].peak < 0.2, "{}", report.drives[0].peak);
    }
}

#[test]
fn a_table_of_closely_spaced_positions_is_a_curve_and_not_a_train_of_jumps() {
    let rows: Vec<_> = (0..=100)
        .map(|row| f64::from(row) / 100.0)
        .map(|t| format!("[{}, {}]", t + 0.1, 1.5 * t * t))
        .collect();
    let report = size(&table(ALONG, &format!("position: {{table: [{}]}}", rows.join(", ")), ""), "0s", "2s");
    assert_near(report.drives[0].peak, 10.0 * 3.0, 1e-3);
    // Only the dead stop at the end of the table is one.
    assert_eq!(report.jump_count, 1);
}

#[test]
fn a_step_in_an_imposed_position_names_the_joint_and_the_time() {
    let by_input = table(UP, "position: goal", "") + "inputs: [{at: 0.5s, set: {goal: 0.1}}]";
    for scene in [by_input, table(UP, "position: {table: [[0.5, 0], [0.5, 0.1]]}", "")] {
        let expected = "step of 0.1000 m in the position of `rail` at 0.5 s";
        assert!(start(&scene).until("1s").report().warnings[0].contains(expected));
        assert!(format!("{:?}", try_size(start(&scene), &window("0s", "1s")).err()).contains(expected));
        assert_near(size(&scene, "0.6s", "1s").drives[0].peak, 10.0 * G, 1e-9);
    }
}

#[test]
fn imposed_motion_past_a_limit_stops_the_run() {
    let stopped =
        start(&table(UP, "speed: 10", "")).run_until("2s".parse().unwrap()).unwrap_err().to_string();
    assert!(
        stopped.contains("900")
            && stopped.contains("`rail`")
            && stopped.contains("past its limit of 9.000 m"),
        "{stopped}"
    );
}

#[test]
fn imposed_motion_into_a_wall_is_named() {
    let wall = "{id: wall, kind: static, half: [0.1, 1, 1], pos: [0.7, 0, 0]}";
    let warnings = start(&table(ALONG, "speed: 0.2", wall)).until("0.58s").report().warnings;
    assert!(
        warnings.iter().any(|text| text.contains("`d` drives `table` into") && text.contains("`wall`")),
        "{warnings:?}"
    );
}

/// A crank of 0.1 m at a right angle to the stroke, and a rod of 0.26 m. Only the ram has a mass that counts.
fn slider_crank(drives: &str) -> String {
    format!(
        "physics:
  gravity: [0, 0, 0]
  bodies:
    - {{id: crank, radius: 0.01, pos: [0, 0.05, 0], mass: 1e-3}}
    - {{id: rod, radius: 0.01, pos: [0.12, 0.05, 0], mass: 1e-3}}
    - {{id: ram, radius: 0.01, pos: [0.24, 0, 0], mass: 20}}
  constraints:
    - {{id: main, type: hinge, body: crank, anchor: [0, 0, 0], axis: [0, 0, 1]}}
    - {{id: pin, type: hinge, body: rod, body2: crank, anchor: [0, 0.1, 0], axis: [0, 0, 1]}}
    - {{id: wrist, type: hinge, body: ram, body2: rod, axis: [0, 0, 1]}}
    - {{id: guide, type: slider, body: ram, axis: [1, 0, 0]}}
  drives: [{drives}]"
    )
}

#[test]
fn a_crank_feels_its_ram_as_m_times_the_square_of_dx_by_dq() {
    let report = size(&slider_crank("{id: d, joint: main, speed: 1 rev/s}"), "0s", "1s");
    let lever = |q: f64| {
        let (sine, cosine) = twinstep_base::math::sin_cos(q);
        0.1 * sine * (1.0 + 0.1 * cosine / (0.26 * 0.26 - 0.01 * sine * sine).sqrt())
    };
    let inertia = |q: f64| 20.0 * lever(q) * lever(q);
    let angles = (0..1000).map(|share| TAU * f64::from(share) / 1000.0);
    assert_near(report.drives[0].load_inertia, angles.clone().map(inertia).fold(0.0, f64::max), 1e-2);
    // Lagrange at a steady speed: T = M'(q) ω² / 2.
    let torque = |q: f64| ((inertia(q + 1e-6) - inertia(q - 1e-6)) / 4e-6 * TAU * TAU).abs();
    assert_near(report.drives[0].peak, angles.map(torque).fold(0.0, f64::max), 2e-3);
}

#[test]
fn two_imposed_drives_on_a_loop_with_one_freedom_are_refused() {
    let message = refusal(&slider_crank("{id: a, joint: main, speed: 1}, {id: b, joint: guide, speed: 0.1}"));
    assert!(
        message.contains("over-driven") && message.contains("`guide`") && message.contains("`a`"),
        "{message}"
    );
}

#[test]
fn a_ram_driven_to_its_dead_centre_stops_the_run_there() {
    // The dead centre is 0.36 - 0.24 m away.
    let stopped = start(&slider_crank("{id: d, joint: guide, speed: 0.1}"))
        .run_until("2s".parse().unwrap())
        .unwrap_err();
    assert!(
        stopped.to_string().contains("`guide`") && stopped.to_string().contains("singularity"),
        "{stopped}"
    );
    assert_near(stopped.time.seconds(), 1.2, 1e-2);
}

#[test]
fn imposed_motion_through_a_wall_stops_the_run_unless_it_starts_there() {
    let wall = |x| format!("{{id: wall, kind: static, half: [0.1, 1, 1], pos: [{x}, 0, 0]}}");
    let stopped = start(&table(ALONG, "speed: 1", &wall(0.7))).run_until("1s".parse().unwrap()).unwrap_err();
    assert!(stopped.to_string().contains("drives `table` through `wall`"), "{stopped}");
    // They meet after 0.1 m, and it is 20 mm in after 0.12 m.
    assert_near(stopped.time.seconds(), 0.12, 0.02);
    assert_near(start(&table(ALONG, "speed: 1", &wall(0.55))).until("300ms").get("table.x"), 0.3, 0.01);
}
