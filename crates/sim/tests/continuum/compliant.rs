use std::f64::consts::PI;

use twinstep_base::math;

use crate::scenes::{ByName, start};
use crate::{G, assert_near, assert_restores, range};

fn scene(keys: &str) -> String {
    format!("physics:\n  engine: compliant\n{keys}")
}

fn pair(material: &str, speed: f64, keys: &str) -> String {
    scene(&format!(
        "  gravity: [0, 0, 0]
  bodies:
    - {{id: a, radius: 0.02, pos: [-0.04001, 0, 0], vel: [{speed}, 0, 0], material: {material}}}
    - {{id: b, radius: 0.02, material: {material}}}
  contacts: [{{tag: touching, a: a, b: b}}]
  {keys}"
    ))
}

/// The first `raised` of five steel balls start 25° out.
fn cradle(joint: &str, raised: u32) -> String {
    let (mut bodies, mut joints) = (String::new(), String::new());
    for index in 0..5 {
        let (x, angle) = (0.04 * f64::from(index), if index < raised { 25f64.to_radians() } else { 0.0 });
        let (ball_x, ball_y) = (x - 0.4 * math::sin(angle), 0.4 - 0.4 * math::cos(angle));
        bodies += &format!("{{id: b{index}, radius: 0.02, material: steel, pos: [{ball_x}, {ball_y}, 0]}}, ");
        joints += &format!("{{{joint}, body: b{index}, anchor: [{x}, 0.4, 0]}}, ");
    }
    scene(&format!(
        "  restitution: 1\n  materials: {{steel: {{friction: 0}}}}\n  bodies: [{bodies}]\n  constraints: [{joints}]"
    ))
}

#[test]
fn balls_touch_for_as_long_as_hertz_says() {
    for (material, density, modulus, poisson, speed) in
        [("steel", 7850.0, 2e11, 0.3, 1.5), ("plastic", 1050.0, 2.3e9, 0.37, 0.1)]
    {
        let (mass, stiffness) =
            (0.5 * density * 4.0 / 3.0 * PI * 8e-6, 0.5 * modulus / (1.0 - poisson * poisson));
        let expected = 2.868 * math::pow(mass * mass / (0.01 * stiffness * stiffness * speed), 0.2);
        let mut run = start(&pair(material, speed, "restitution: 1\n  step_dt_ms: 0.001"));
        let touching: f64 = (0..1000).map(|_| range(&mut run, "touching", 1).1).sum();
        assert_near(touching * 1e-6 / expected, 1.0, 0.01);

        // With the contact inside one long step, its time shows in how far the balls have got.
        let mut run = start(&pair(material, speed, "restitution: 1"));
        assert_near((run.until("1ms").get("a.x") + 0.04) / (0.5 * speed * expected), 1.0, 0.01);
    }
}

#[test]
fn restitution_is_what_was_asked_for_at_any_speed() {
    for (restitution, speed) in
        [0.0, 0.2, 0.6, 0.9].into_iter().flat_map(|e| [0.01, 1.0, 10.0].map(|speed| (e, speed)))
    {
        let mut run = start(&pair("steel", speed, &format!("restitution: {restitution}")));
        run.until("50ms");
        assert_near((run.get("b.vx") - run.get("a.vx")) / speed, restitution, 0.005);
    }
}

#[test]
fn restitution_holds_for_an_impact_of_ten_microns_a_second() {
    for restitution in [0.2, 0.6] {
        let mut run =
            start(&pair("steel", 1e-5, &format!("restitution: {restitution}\n  solver: {{sleep: false}}")));
        run.until("1.1s");
        assert_near((run.get("b.vx") - run.get("a.vx")) / 1e-5, restitution, 0.005);
    }
}

#[test]
fn a_box_that_tumbles_fast_keeps_its_energy() {
    let mut random = twinstep_base::Random::new(1, "boxes");
    for _ in 0..12 {
        let mut three = |least: f64, most: f64| [(); 3].map(|()| least + (most - least) * random.uniform());
        let (half, rot, spin) = (three(0.02, 0.1), three(0.0, 1.0), three(-40.0, 40.0));
        let mut run = start(&scene(&format!(
            "  step_dt_ms: 100\n  floor: true\n  restitution: 1\n  friction: 0
  bodies: [{{id: box, half: {half:?}, pos: [0, 0.3, 0], rot: {rot:?}, spin: {spin:?}}}]"
        )));
        let before = run.get("physics.energy");
        assert_near(run.until("10s").get("physics.energy") / before, 1.0, 1e-3);
    }
}

#[test]
fn a_box_keeps_its_energy_however_it_strikes_a_roller() {
    let mut random = twinstep_base::Random::new(1, "roller");
    for _ in 0..300 {
        let [a, b, c] = [(); 3].map(|()| 4.0 * random.uniform() - 2.0);
        let mut run = start(&scene(&format!(
            "  gravity: [0, 0, 0]
  friction: 0
  bodies:
    - {{id: roller, kind: static, shape: cylinder, radius: 0.02, height: 0.09}}
    - {{id: box, half: [0.04, 0.03, 0.045], pos: [0.02, 0.13, 0], vel: [0, -4, 0], rot: [{a}, {b}, {c}],
       spin: [7, -4, 4], restitution: 1}}"
        )));
        let energy = run.get("physics.energy");
        assert_near(run.until("40ms").get("physics.energy") / energy, 1.0, 0.01);
    }
}

#[test]
fn a_weak_joint_breaks_before_it_has_borne_a_blow() {
    let keys =
        "constraints: [{type: fixed, body: b, break_force: 5}]\n  materials: {steel: {restitution: 1}}";
    let mut run = start(&pair("steel", 1.0, keys));
    assert_near(run.until("5ms").get("b.vx"), 1.0, 0.01);
}

#[test]
fn an_elastic_ball_keeps_its_energy_over_a_thousand_bounces() {
    let mut run = start(&scene(
        "  step_dt_ms: 20\n  floor: true\n  restitution: 1\n  bodies: [{id: ball, radius: 0.02, material: steel, pos: [0, 0.03, 0]}]",
    ));
    let fall = run.get("ball.mass") * G * 0.01;
    let before = run.get("physics.energy");
    // A bounce from 1 cm takes 90 ms.
    let (least, most) = range(&mut run, "physics.energy", 4600);
    assert!((most - before).max(before - least) < 1e-3 * fall, "{least} {before} {most}");
}

#[test]
fn a_cradle_keeps_its_energy_over_a_thousand_impacts() {
    for joint in ["type: pin", "type: hinge, axis: [0, 0, 1]"] {
        let mut run = start(&(cradle(joint, 1) + "\n  step_dt_ms: 10"));
        let before = run.get("physics.energy");
        // A swing takes 0.64 s, and passes through four contacts.
        let (least, most) = range(&mut run, "physics.energy", 16_100);
        assert!(least / before > 0.999 && most / before < 1.001, "{joint}: {least} {before} {most}");
    }
}

/// The speeds that a row of five balls ends with, when the first `raised` come in at 1. With equal springs
/// `d^(3/2)` they depend on nothing else.
fn hertz_chain(raised: u32) -> [f64; 5] {
    let (mut place, mut speed) = ([0.0f64; 5], [0, 1, 2, 3, 4].map(|index| f64::from(index < raised)));
    for _ in 0..200_000 {
        for index in 0..4 {
            let depth = (place[index] - place[index + 1]).max(0.0);
            speed[index] -= 1e-4 * depth * depth.sqrt();
            speed[index + 1] += 1e-4 * depth * depth.sqrt();
        }
        place = [0, 1, 2, 3, 4].map(|index| place[index] + 1e-4 * speed[index]);
    }
    speed
}

#[test]
fn one_ball_into_a_cradle_sends_one_out_and_two_send_two() {
    let arriving = (2.0 * G * 0.4 * (1.0 - math::cos(25f64.to_radians()))).sqrt();
    for raised in [1, 2] {
        let mut run = start(&cradle("type: pin", raised));
        run.until("325ms");
        for (index, expected) in (0..).zip(hertz_chain(raised)) {
            assert_near(run.get(&format!("b{index}.vx")) / arriving, expected, 0.01);
            assert_eq!(expected > 0.5, index >= 5 - raised);
        }
    }
}

#[test]
fn friction_stops_a_box_in_v_squared_over_2_mu_g_and_rolls_a_ball_at_five_sevenths() {
    let mut run = start(&scene(
        "  floor: true
  bodies:
    - {id: box, half: [0.1, 0.05, 0.1], pos: [0, 0.05, 0], vel: [2, 0, 0]}
    - {id: ball, radius: 0.05, pos: [0, 0.05, 1], vel: [1.4, 0, 0]}",
    ));
    assert_near(run.until("1s").get("box.x"), 4.0 / G, 0.002);
    assert_near(run.get("ball.vx"), 1.0, 0.001);
    assert_eq!(run.get("box.speed"), 0.0);
}

#[test]
fn a_resting_ball_sinks_as_far_as_hertz_says() {
    let mut run = start(&scene(
        "  bodies:
    - {id: slab, kind: static, half: [1, 0.1, 1], pos: [0, -0.1, 0], material: rubber}
    - {id: ball, radius: 0.05, mass: 2, pos: [0, 0.05, 0], material: rubber}",
    ));
    let stiffness = 4.0 / 3.0 * 0.5 * 5e6 / (1.0 - 0.49 * 0.49) * 0.05f64.sqrt();
    let depth = math::pow(2.0 * G / stiffness, 2.0 / 3.0);
    assert_near((0.05 - run.until("2s").get("ball.y")) / depth, 1.0, 0.01);
}

#[test]
fn a_pusher_of_limited_force_stalls_against_a_wall_with_that_force() {
    let mut run = start(
        &(scene(
            "  bodies:
    - {id: wall, kind: static, half: [0.1, 1, 1], pos: [0.4, 0, 0]}
    - {id: ball, radius: 0.05, pos: [0.2, 0, 0], gravity_scale: 0}
  actuators: [{id: ram, half: [0.05, 0.1, 0.1], velocity: [0.2, 0, 0], max_force: 80, on_tag: go}]
  contacts: [{tag: pressed, a: ball, b: wall, impulse_tag: impulse}]\n",
        ) + "inputs: [{at: 0s, set: {go: true}}]"),
    );
    assert_near(run.until("2s").get("impulse") / 1e-3, 80.0, 0.5);
    assert_near(run.get("ram.x"), 0.15, 0.001);
}

#[test]
fn a_run_restored_in_the_middle_of_an_impact_goes_on_with_the_same_bits() {
    assert_restores(&(cradle("type: pin", 1) + "\n  step_dt_ms: 0.1"), "321.2ms", "400ms");
}

#[test]
fn a_light_drum_that_a_net_twists_under_a_heavy_ball_gives_it_no_energy() {
    for x in (0..10).map(|k| 0.01 * f64::from(k) - 0.06) {
        let mut run = start(&scene(&format!(
            "  step_dt_ms: 1
  bodies:
    - {{id: drum, radius: 0.055, height: 0.068, mass: 0.05, friction: 0.5, restitution: 0.5, pos: [0.018, 0.77, 0.037],
       rot: [0.191, -0.435, -0.349], spin: [-1.551, 5.807, 4.842], vel: [-0.469, -0.208, 0.174]}}
    - {{id: ball, radius: 0.053, mass: 4, friction: 1, restitution: 0.9, pos: [{x}, 1, 0.045], vel: [0.05, -0.63, 0.2]}}
  cloths: [{{id: net, size: [0.6, 0.6], points: [7, 4], pos: [-0.3, 0.6, -0.3], mass: 0.2, pinned: [[0, 0], [6, 3], [6, 0], [0, 3]]}}]"
        )));
        let energy = run.get("physics.energy");
        assert!(range(&mut run, "physics.energy", 300).1 < energy + 0.05, "{x}");
    }
}
