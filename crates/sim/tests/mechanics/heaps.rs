//! Many loose parts, alone and with a mechanism among them.

use super::*;

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

#[test]
fn mixed_parts_poured_into_a_bin_all_stay_in_it_and_the_floor_bears_their_weight() {
    let shapes = [
        "half: [0.04, 0.02, 0.03]",
        "radius: 0.03",
        "radius: 0.03, height: 0.05",
        "shape: capsule, radius: 0.02, height: 0.09",
    ];
    let parts = list(72, |i| {
        let [x, y, z] = [i % 3, i / 9, i / 3 % 3].map(|k| 0.11 * k as f64);
        format!(
            "{{id: part{i}, {}, pos: [{}, {}, {}], rot: [{i}, 1, 2], mass: 0.1}}",
            shapes[i % 4],
            x - 0.11,
            y + 0.1,
            z - 0.11
        )
    });
    let walls = list(4, |i| {
        let side = if i < 2 { 0.2 } else { -0.2 };
        if i % 2 == 0 {
            format!("{{half: [0.002, 0.5, 0.2], pos: [{side}, 0.5, 0]}}")
        } else {
            format!("{{half: [0.2, 0.5, 0.002], pos: [0, 0.5, {side}]}}")
        }
    });
    let bin = format!(
        "bodies: [{{id: bin, kind: static, friction: 0, shapes: [{walls}]}}, {{id: base, kind: static, half: [0.2, 0.002, 0.2]}}, {parts}]
contacts: [{}]",
        list(72, |i| format!("{{a: part{i}, b: base, force_tag: load{i}}}"))
    );
    at_both_steps(&bin, |sim| {
        sim.until("3s");
        let of_all = |name: &dyn Fn(usize) -> String| (0..72).map(|i| sim.get(&name(i))).collect::<Vec<_>>();
        assert!(
            lowest(&of_all(&|i| format!("part{i}.y"))) > 0.02
                && highest(&of_all(&|i| format!("part{i}.x"))) < 0.18
        );
        near("weight of a heap, N", of_all(&|i| format!("load{i}")).iter().sum(), 7.2 * G, 0.7);
    });
}

/// Sixty parts of 0.1 kg above a tub 0.4 m across, which has the keys `tub`.
fn tumbling_into_a_tub(tub: &str, rest: &str) -> String {
    tumbling_onto(tub, "", rest)
}

/// The same, with more `bodies` after the parts.
fn tumbling_onto(tub: &str, bodies: &str, rest: &str) -> String {
    let parts = list(60, |i| {
        let [x, y, z] = [i % 3, i / 9, i / 3 % 3].map(|k| 0.11 * k as f64);
        let pos = [x - 0.11, y + 0.1, z - 0.11];
        format!("{{id: part{i}, half: [0.04, 0.02, 0.03], pos: {pos:?}, rot: [{i}, 1, 2], mass: 0.1}}")
    });
    let walls = list(4, |i| {
        let side = if i < 2 { 0.21 } else { -0.21 };
        let (half, pos) = if i % 2 == 0 {
            ([0.01, 0.5, 0.22], [side, 0.5, 0.0])
        } else {
            ([0.22, 0.5, 0.01], [0.0, 0.5, side])
        };
        format!("{{half: {half:?}, pos: {pos:?}}}")
    });
    format!(
        "bodies: [{{id: tub, {tub}, shapes: [{walls}, {{half: [0.22, 0.01, 0.22], pos: [0, -0.01, 0]}}]}}, {parts}, {bodies}]\n{rest}"
    )
}

#[test]
fn a_lift_under_a_heap_reads_m_g_plus_m_a_until_its_effort_runs_out() {
    let lift = |most: f64| {
        let rest = format!(
            "constraints: [{{id: rail, type: slider, body: tub, axis: [0, 1, 0]}}]
drives: [{{id: hoist, joint: rail, speed: {{table: [[1.5, 0], [2.5, 2]]}}, max_effort: {most}}}]"
        );
        tumbling_into_a_tub("mass: 0.5", &rest)
    };
    at_both_steps(&lift(2000.0), |sim| {
        let efforts = samples(sim.until("1.7s"), "hoist.effort", 0.5);
        near("lifting a heap, N", mean(&efforts), 6.5 * (G + 2.0), 0.5);
        (0..60).for_each(|i| assert!(sim.get(&format!("part{i}.y")) > sim.get("tub.y") + 0.018));
    });
    at_both_steps(&lift(6.5 * (G + 1.0)), |sim| {
        let before = sim.until("2s").get("rail.velocity");
        near(
            "its acceleration at a stall, m/s²",
            (sim.until("2.5s").get("rail.velocity") - before) / 0.5,
            1.0,
            0.05,
        );
    });
}

#[test]
fn a_heap_that_falls_into_a_spinning_tub_shares_its_angular_momentum() {
    let hinge = "constraints: [{id: axle, type: hinge, body: tub, anchor: [0, 0, 0], axis: [0, 1, 0]}]";
    let tub = "mass: 2, com: [0, 0.4, 0], inertia: [0.2, 0.1, 0.2], spin: [0, 3, 0]";
    at_both_steps(&tumbling_into_a_tub(tub, hinge), |sim| {
        let spin = sim.until("2s").get("axle.velocity");
        let part = |i: usize| {
            let of = |signal: &str| sim.get(&format!("part{i}.{signal}"));
            // Its own moment is between 0.43 and 0.83 of a thousandth of its mass, in kg m².
            0.1 * (of("z") * of("vx") - of("x") * of("vz") + 0.00064 * of("wy"))
        };
        near(
            "angular momentum of a tub and its heap, kg m²/s",
            0.1 * spin + (0..60).map(part).sum::<f64>(),
            0.3,
            0.005,
        );
        assert!(spin < 2.0);
    });
}

#[test]
fn a_tub_that_turns_steadily_with_its_heap_needs_no_torque() {
    for speed in [1, 10] {
        let driven = format!(
            "constraints: [{{id: axle, type: hinge, body: tub, anchor: [0, 0, 0], axis: [0, 1, 0]}}]
drives: [{{id: motor, joint: axle, speed: {{table: [[0, 0], [0.5, {speed}]]}}, max_effort: 100}}]"
        );
        at_both_steps(&tumbling_into_a_tub("mass: 2", &driven), |sim| {
            let torque = mean(&samples(sim.until("3s"), "motor.effort", 0.5));
            near(&format!("drag at {speed} rad/s, N m"), torque, 0.0, 5e-4 * f64::from(speed));
        });
    }
}

#[test]
fn a_bucket_of_parts_swings_without_losing_or_gaining_energy() {
    let hung = "constraints: [{id: pivot, type: hinge, body: tub, anchor: [0, 1.2, 0], axis: [0, 0, 1]}]
drives: [{id: push, joint: pivot, effort: {table: [[1, 0], [1.2, 30], [1.6, 30], [1.8, 0]]}}]";
    at_both_steps(&tumbling_into_a_tub("mass: 2", hung), |sim| {
        let (at_rest, swinging) =
            (sim.until("1s").get("physics.energy"), sim.until("4s").get("physics.energy"));
        let kept = (sim.until("6s").get("physics.energy") - at_rest) / (swinging - at_rest);
        near("share of a bucket's swing that is left after 2 s", kept, 1.0, 0.01);
    });
}

#[test]
fn a_ram_under_a_heap_stalls_where_a_row_of_parts_meets_a_stop_however_strong_it_is() {
    // Five gaps of 4 mm: between the ram, four parts and the stop.
    let row = list(4, |i| {
        format!(
            "{{id: row{i}, half: [0.03, 0.02, 0.03], pos: [{}, 0.02, 0], mass: 0.1}}",
            0.156 - 0.064 * i as f64
        )
    });
    let bodies = format!(
        "{row}, {{id: ram, half: [0.05, 0.015, 0.03], pos: [-0.12, 0.02, 0]}},
{{id: stop, kind: static, half: [0.005, 0.015, 0.03], pos: [0.195, 0.02, 0]}}"
    );
    for most in [500.0, 50e3] {
        let rest = format!(
            "constraints: [{{id: rail, type: slider, body: ram, axis: [1, 0, 0]}}]
drives: [{{id: press, joint: rail, speed: {{table: [[0.8, 0], [0.81, 0.3]]}}, max_effort: {most}}}]"
        );
        at_both_steps(&tumbling_onto("kind: static", &bodies, &rest), |sim| {
            let stroke = highest(&samples(sim.until("800ms"), "rail.position", 0.5));
            // On the way, each of the four parts gives up to 2% of its 60 mm, and the ram may be a round late.
            near(&format!("furthest stroke at {most} N, m"), stroke, 0.02, 4.0 * 0.0012 + 0.002);
            near("stroke at the stall, m", sim.get("rail.position"), 0.02, 5e-4);
            near("effort, N", sim.get("press.effort"), most, 1e-6 * most);
            assert_eq!(sim.get("physics.unconverged"), 0.0);
        });
    }
}

#[test]
fn a_sprung_scale_under_a_heap_sinks_m_g_over_k_and_its_joint_reads_m_g() {
    let scale = "constraints: [{id: rail, type: slider, body: pan, axis: [0, 1, 0], spring: {stiffness: 2000, damping: 200}},
  {id: cell, type: fixed, body: tub, body2: pan, anchor: [0, 0, 0]}]";
    let pan = "{id: pan, half: [0.1, 0.01, 0.1], pos: [0, -0.1, 0], mass: 1}";
    at_both_steps(&tumbling_onto("mass: 0.5", pan, scale), |sim| {
        near("a scale under a heap, m", sim.until("3s").get("rail.position"), -7.5 * G / 2000.0, 1e-5);
        near("its load cell, N", sim.get("cell.force"), 6.5 * G, 0.05);
        assert_eq!(sim.get("physics.unconverged"), 0.0);
    });
}

#[test]
fn a_drive_keeps_its_speed_while_parts_rain_on_its_tub() {
    let driven = "constraints: [{id: axle, type: hinge, body: tub, anchor: [0, 0, 0], axis: [0, 1, 0]}]
drives: [{id: motor, joint: axle, speed: 2, max_effort: 1000}]";
    at_both_steps(&tumbling_into_a_tub("mass: 0.2", driven), |sim| {
        let speeds = samples(sim.until("300ms"), "axle.velocity", 0.5);
        near("waver of a drive in a heap, rad/s", spread(&speeds), 0.0, 1e-5);
    });
}

#[test]
fn a_paddle_that_jams_in_a_heap_shears_its_pin() {
    let paddle = "{id: paddle, half: [0.17, 0.015, 0.01], pos: [0, 0.02, 0], mass: 0.5}";
    let driven = "constraints: [{id: pin, type: hinge, body: paddle, axis: [0, 1, 0], break_force: 2000}]
drives: [{id: motor, joint: pin, speed: {table: [[0.8, 0], [0.9, 6]]}, max_effort: 5000}]";
    at_both_steps(&tumbling_onto("kind: static", paddle, driven), |sim| {
        assert_eq!(sim.until("800ms").get("pin.broken"), 0.0);
        assert_eq!(sim.until("3s").get("pin.broken"), 1.0);
        (0..60).for_each(|i| assert!(sim.get(&format!("part{i}.x")).abs() < 0.2));
    });
}
