//! Boxes fall into a bin, in this engine and in Rapier, and the times and overlaps are printed as JSON.
//! A driven paddle may stir them, or the bin may be a driven drum.
//!
//! `cargo run --release -p twinstep-mech --example bin -- [bin|paddle|drum] [BOXES] [STEP_MS] [SECONDS] [twinstep|rapier]`
#![allow(clippy::disallowed_methods, reason = "a benchmark reads the clock")]

use std::time::Instant;

use rapier3d_f64::prelude as rapier;
use twinstep_base::Random;
use twinstep_mech::parry::query::contact;
use twinstep_mech::parry::shape::Cuboid;
use twinstep_mech::*;

const HALF: Vec3 = Vec3::new(0.07, 0.05, 0.06);
/// The overlaps are measured this often, in seconds, outside the timing.
const LOOK_EVERY: f64 = 0.04;

/// In kg, for each plate, and rad/s.
const PLATE_MASS: f64 = 5.0;
const ROTOR_SPEED: f64 = 1.5;

/// Plates about a hinge, which is driven with a limited torque.
struct Rotor {
    pose: Pose,
    axis: Vec3,
    plates: Vec<(Pose, Vec3)>,
    torque: f64,
}

struct Scene {
    walls: Vec<(Pose, Vec3)>,
    rotor: Option<Rotor>,
    boxes: Vec<Pose>,
    step: f64,
}

/// Loosely stacked, each turned at random, over a bin that they fill about six deep.
fn scene(kind: &str, count: usize, step: f64) -> Scene {
    let (side, pitch) = ((count as f64 / 10.0).sqrt().ceil() as usize, 0.22);
    let (inner, mut random) = (0.5 * pitch * side as f64 + 0.02, Random::new(1, "bin"));
    let mut place = |index: usize| {
        let cell =
            Vec3::new((index % side) as f64, (index / side / side) as f64, (index / side % side) as f64);
        let turn = Vec3::from_array([(); 3].map(|()| 4.0 * random.uniform() - 2.0));
        Pose::from_parts((cell + 0.5) * pitch - Vec3::new(inner - 0.02, -0.1, inner - 0.02), rotation(turn))
    };
    let mut walls = vec![(Pose::translation(0.0, -0.1, 0.0), Vec3::new(inner + 0.2, 0.1, inner + 0.2))];
    for sign in [1.0, -1.0] {
        walls.push((Pose::translation(sign * (inner + 0.1), 1.5, 0.0), Vec3::new(0.1, 1.5, inner + 0.2)));
        walls.push((Pose::translation(0.0, 1.5, sign * (inner + 0.1)), Vec3::new(inner + 0.2, 1.5, 0.1)));
    }
    let torque = 30.0 * count as f64 * inner;
    let rotor = match kind {
        "bin" => None,
        "paddle" => {
            let plates = vec![(Pose::IDENTITY, Vec3::new(inner - 0.3, 0.045, 0.02))];
            Some(Rotor { pose: Pose::translation(0.0, 0.05, 0.0), axis: Vec3::Y, plates, torque })
        }
        _ => {
            // Eight sides and two ends, round the whole stack.
            walls.clear();
            let radius = (inner * inner + 1.3 * 1.3).sqrt();
            let side = |k: i32| {
                let turn = rotation(Vec3::Z * (f64::from(k) * std::f64::consts::FRAC_PI_4));
                (Pose::from_parts(turn * Vec3::Y * (radius + 0.1), turn), Vec3::new(0.5 * radius, 0.1, inner))
            };
            let end = |sign: f64| {
                (
                    Pose::translation(0.0, 0.0, sign * (inner + 0.1)),
                    Vec3::new(1.2 * radius, 1.2 * radius, 0.1),
                )
            };
            let plates = (0..8).map(side).chain([1.0, -1.0].map(end)).collect();
            Some(Rotor { pose: Pose::translation(0.0, 1.2, 0.0), axis: Vec3::Z, plates, torque })
        }
    };
    Scene { walls, rotor, boxes: (0..count).map(&mut place).collect(), step }
}

/// Steps a world, and fills in the poses of its boxes and then of its rotor if asked.
type World = Box<dyn FnMut(Option<&mut Vec<Pose>>)>;

fn ours(scene: &Scene) -> World {
    let mut builder = Builder::new(Settings::with_step(scene.step));
    let mut add = |kind, pose: Pose, half| {
        builder.add_body(FormDef::new(kind, Collider::new(Shape::Box { half }), 1.0), pose, Spatial::ZERO)
    };
    scene.walls.iter().for_each(|&(pose, half)| _ = add(BodyKind::Static, pose, half));
    let mut boxes: Vec<_> = scene.boxes.iter().map(|&pose| add(BodyKind::Dynamic, pose, HALF)).collect();
    let drive = scene.rotor.as_ref().map(|rotor| {
        let plate = |&(pose, half): &(Pose, Vec3)| Collider { pose, ..Collider::new(Shape::Box { half }) };
        let plates: Vec<_> = rotor.plates.iter().map(plate).collect();
        let masses =
            plates.iter().map(|plate| FormDef::new(BodyKind::Dynamic, plate.clone(), PLATE_MASS).mass);
        let mass = masses.fold(Mass::ZERO, |sum, mass| sum + mass);
        let body =
            builder.add_body(FormDef::with_mass(BodyKind::Dynamic, plates, mass), rotor.pose, Spatial::ZERO);
        boxes.push(body);
        let hinge = JointDef::new(JointKind::Hinge { axis: rotor.axis }, body, None, rotor.pose.translation);
        let target = Target::Speed(Path::constant(ROTOR_SPEED));
        (builder.add_joint(hinge), Drive { target, max_effort: Some(rotor.torque) })
    });
    let model = builder.build();
    let (mut state, mut scratch) = (State::new(&model), Scratch::new(&model));
    drive.into_iter().for_each(|(joint, drive)| state.set_drive(&model, joint, drive));
    Box::new(move |poses| match poses {
        None => step(&model, &mut state, &mut scratch).unwrap(),
        Some(poses) => poses.extend(boxes.iter().map(|&id| state.body(id).frame(&model))),
    })
}

fn theirs(scene: &Scene) -> World {
    let mut world = rapier::PhysicsWorld::new();
    world.integration_parameters.dt = scene.step;
    let mut add = |body: rapier::RigidBodyBuilder, pose: Pose, half: Vec3| {
        world
            .insert(
                body.pose(pose),
                rapier::ColliderBuilder::cuboid(half.x, half.y, half.z).mass(1.0).friction(0.5),
            )
            .0
    };
    scene.walls.iter().for_each(|&(pose, half)| _ = add(rapier::RigidBodyBuilder::fixed(), pose, half));
    let mut boxes: Vec<_> =
        scene.boxes.iter().map(|&pose| add(rapier::RigidBodyBuilder::dynamic(), pose, HALF)).collect();
    if let Some(rotor) = &scene.rotor {
        let [base, body] = [rapier::RigidBodyBuilder::fixed(), rapier::RigidBodyBuilder::dynamic()]
            .map(|body| world.bodies.insert(body.pose(rotor.pose)));
        for &(pose, half) in &rotor.plates {
            let plate =
                rapier::ColliderBuilder::cuboid(half.x, half.y, half.z).mass(PLATE_MASS).friction(0.5);
            world.colliders.insert_with_parent(plate.position(pose), body, &mut world.bodies);
        }
        let hinge = rapier::RevoluteJointBuilder::new(rotor.axis).motor_velocity(ROTOR_SPEED, 1e5);
        world.impulse_joints.insert(base, body, hinge.motor_max_force(rotor.torque), true);
        boxes.push(body);
    }
    Box::new(move |poses| match poses {
        None => world.step(),
        Some(poses) => poses.extend(boxes.iter().map(|&id| *world.bodies[id].position())),
    })
}

/// By Parry's own query, the same for both.
fn deepest_overlap(scene: &Scene, poses: &[Pose]) -> f64 {
    let (boxes, turned) = poses.split_at(scene.boxes.len());
    let plates =
        scene.rotor.iter().flat_map(|rotor| &rotor.plates).map(|&(pose, half)| (turned[0] * pose, half));
    let walls: Vec<_> = scene.walls.iter().copied().chain(plates).collect();
    let depth = |a: &Pose, b: &Pose, half: Vec3| {
        contact(a, &Cuboid::new(HALF), b, &Cuboid::new(half), 0.0).unwrap().map_or(0.0, |c| -c.dist)
    };
    let of_box = |(index, pose): (usize, &Pose)| {
        let near = boxes[..index]
            .iter()
            .filter(|other| other.translation.distance(pose.translation) < 2.0 * HALF.length());
        let others = near.map(|&other| (other, HALF)).chain(walls.iter().copied());
        others.map(|(other, half)| depth(pose, &other, half)).fold(0.0, f64::max)
    };
    boxes.iter().enumerate().map(of_box).fold(0.0, f64::max)
}

/// The time that this thread has run, where Linux tells it, which other load disturbs less than it does the clock.
fn seconds_run(start: Instant) -> f64 {
    // The count is brought up to date when the scheduler runs.
    std::thread::yield_now();
    let nanos = std::fs::read_to_string("/proc/thread-self/schedstat")
        .ok()
        .and_then(|text| text.split(' ').next()?.parse::<f64>().ok());
    nanos.map_or_else(|| start.elapsed().as_secs_f64(), |nanos| nanos * 1e-9)
}

fn main() {
    // Within a pool a step starts no threads of its own.
    rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap().install(compare);
}

fn compare() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let number =
        |index: usize, usual: f64| arguments.get(index).map_or(usual, |text| text.parse().expect("a number"));
    let kind = arguments.first().map_or("bin", String::as_str);
    let (scene, looks) = (
        scene(kind, number(1, 1000.0) as usize, number(2, 4.0) * 1e-3),
        (number(3, 2.0) / LOOK_EVERY).round(),
    );
    let engines = [("twinstep", ours as fn(&Scene) -> World), ("rapier", theirs)];
    for (name, make) in
        engines.into_iter().filter(|(name, _)| arguments.get(4).is_none_or(|only| only == name))
    {
        let (mut world, start, steps) = (make(&scene), Instant::now(), (LOOK_EVERY / scene.step).round());
        let (mut seconds, mut deepest, mut last) = (0.0, 0.0f64, 0.0);
        for _ in 0..looks as usize {
            let before = seconds_run(start);
            (0..steps as usize).for_each(|_| world(None));
            seconds += seconds_run(start) - before;
            let mut poses = Vec::new();
            world(Some(&mut poses));
            last = deepest_overlap(&scene, &poses);
            deepest = deepest.max(last);
        }
        println!(
            r#"{{"engine": "{name}", "step_s": {:e}, "deepest_m": {deepest:.5}, "at_end_m": {last:.5}}}"#,
            seconds / (looks * steps)
        );
    }
}
