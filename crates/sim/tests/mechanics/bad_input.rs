//! Scenes that are refused, or warned about.

use super::*;

#[track_caller]
fn assert_refused(physics: &str, words: &[&str]) {
    let message = scenes::refusal(&scene(physics));
    assert!(words.iter().all(|word| message.contains(word)) && message.contains("scene.yaml:"), "{message}");
}

#[test]
fn a_body_that_cannot_be_is_refused_by_name() {
    for (keys, words) in [
        ("", &["no shape"][..]),
        ("half: [1, 0, 1]", &["not positive"]),
        ("radius: .nan", &["radius"]),
        ("radius: 1e-9", &["out of range"]),
        ("radius: 1, mass: 1e20", &["`a` weighs"]),
        ("radius: 1, half: [1, 1, 1]", &["a box has no `radius`"]),
        ("shape: cylinder, radius: 1", &["needs `height`"]),
        ("shape: capsule, radius: 1, height: 1", &["shorter than it is wide"]),
        ("radius: 1, height: 1, round: 0.6", &["`round` is too large"]),
        ("radius: 1, unit: mm", &["has no `unit`"]),
        ("shapes: []", &["at least one shape"]),
        ("radius: 1, inertia: [1, 1, 3]", &["`a` has an impossible inertia"]),
        ("radius: 1, inertia: [1, 1, 1, 2, 0, 0]", &["impossible inertia"]),
        ("radius: 1, material: stel", &["did you mean `steel`"]),
        ("radius: 1, kind: static, vel: [1, 0, 0]", &["kinematic"]),
        ("radius: 1, color: 12", &["not a colour"]),
        ("radius: 1, on: a", &["ride on itself"]),
        ("mesh: missing.stl", &["missing.stl"]),
    ] {
        assert_refused(&format!("bodies: [{{id: a, {keys}}}]"), words);
    }
}

#[test]
fn a_joint_that_cannot_be_is_refused_by_name() {
    let bodies = "bodies: [{id: a, radius: 1}, {id: post, kind: static, radius: 1, pos: [3, 0, 0]}]";
    for (keys, words) in [
        ("type: hinge, body: a, axis: [0, 0, 0]", &["the axis of `j` is zero"][..]),
        ("type: hinge, body: a", &["needs `axis`"]),
        ("type: slider, body: a, axis: [1, 0, 0], limits: [1, -1]", &["`j` are the wrong way round"]),
        ("type: slider, body: a, axis: [1, 0, 0], limits: [0, 90 deg]", &["an angle"]),
        ("type: ball, body: a, limits: [0, 1]", &["has no `limits`"]),
        ("type: ball, body: a, body2: a", &["to itself"]),
        ("type: ball, body: post", &["no dynamic body"]),
        ("type: ball, body: aa", &["no body named `aa`"]),
        ("type: pin, body: a, anchor: [0, 0, 0]", &["at the centre"]),
        ("type: fixed, body: a, break_force: -1", &["negative"]),
        ("type: gear, joint: x, joint2: y, teeth: [1, 2]", &["no joint named `x`", "no joint named `y`"]),
    ] {
        assert_refused(&format!("{bodies}\nconstraints: [{{id: j, {keys}}}]"), words);
    }
}

#[test]
fn welds_that_do_not_fit_are_refused() {
    let bodies = "bodies: [{id: a, radius: 1, anchors: [{id: p, mate_mask: 2}, {id: q}, {id: r, pos: [1, 0, 0]}]}, {id: b, radius: 1, anchors: [{id: p}]}]";
    assert_refused(&format!("{bodies}\nwelds: [{{a: a.p, b: b.p}}]"), &["`b.p`", "`a.p`", "share no bit"]);
    assert_refused(
        &format!("{bodies}\nwelds: [{{a: a.q, b: b.p}}, {{a: a.r, b: b.p}}]"),
        &["contradicts", "1000.00 mm"],
    );
    assert_refused(&format!("{bodies}\nwelds: [{{a: a.q, b: b.z}}]"), &["no anchor named `z`"]);
}

#[test]
fn all_problems_are_listed_at_once() {
    let physics = "
        bodies: [{id: a, radius: 1, material: cheese}, {id: a, half: [1, 1, 1]}]
        sensors: [{tag: eye, min: [1, 1, 1], max: [0, 2, 2]}]
        poses: [{body: b, x_tag: x}]
        task: Main";
    assert_refused(physics, &["cheese", "duplicate id", "inside out", "no body named `b`", "no task named"]);
}

#[test]
fn bodies_that_start_inside_each_other_get_a_warning_and_part_gently() {
    let mut sim = start("floor: true\nbodies: [{id: box, half: [0.1, 0.1, 0.1], pos: [0, 0.07, 0]}]");
    assert!(sim.model().warnings()[0].message.contains("`box` starts 30.0 mm inside `floor`"));
    assert!(highest(&samples(&mut sim, "box.y", 1.0)) < 0.103);
}

#[test]
fn gravity_past_its_limit_is_refused() {
    assert_refused("gravity: [0, -1e99, 0]", &["passes the limit of 1e9 m/s²"]);
}

#[test]
fn a_speed_that_is_no_longer_finite_stops_the_run_and_names_the_body() {
    let mut sim = start("bodies: [{id: rocket, radius: 1, gravity_scale: 1e99}]");
    assert!(format!("{:?}", sim.run_until(Time::from_millis(100)).unwrap_err()).contains("rocket"));
}
