//! Free bodies beside an independent engine, which is given a step a hundred times shorter.

use rapier3d_f64::prelude as rapier;

use super::*;

fn in_rapier(part: &Part, start: Pose, half: Vec3, seconds: f64) -> Pose {
    let mut world = rapier::PhysicsWorld::new();
    world.integration_parameters.dt = 1e-4;
    // Its law for whole faces suits sliding, and its law for points suits spinning.
    if part.motion.angular != Vec3::ZERO {
        world.integration_parameters.friction_model = rapier::FrictionModel::Coulomb;
    }
    let floor = rapier::ColliderBuilder::cuboid(20.0, 1.0, 20.0).friction(part.friction);
    world.insert(rapier::RigidBodyBuilder::fixed().translation(Vec3::NEG_Y), floor);
    let body = rapier::RigidBodyBuilder::dynamic()
        .pose(start)
        .linvel(part.motion.linear)
        .angvel(part.motion.angular);
    let collider =
        rapier::ColliderBuilder::cuboid(half.x, half.y, half.z).mass(part.mass).friction(part.friction);
    let (body, _) = world.insert(body.gyroscopic_forces_enabled(true).can_sleep(false), collider);
    (0..(seconds / 1e-4).round() as u32).for_each(|_| world.step());
    *world.bodies[body].position()
}

/// How far apart, in metres and radians, a box ends up in the two.
fn difference(part: Part, start: Pose, half: Vec3, seconds: f64) -> (f64, f64) {
    let part = Part { shape: Shape::Box { half }, restitution: 0.0, ..part };
    let mut builder = Builder::new(Settings::with_step(0.01));
    let body = builder.add_body(part.form(), start, part.motion);
    let floor = Part { shape: Shape::Box { half: Vec3::new(20.0, 1.0, 20.0) }, ..part.clone() }.form();
    builder.add_body(
        FormDef { kind: BodyKind::Static, ..floor },
        Pose::from_translation(Vec3::NEG_Y),
        Spatial::ZERO,
    );
    let mut world = World::new(builder);
    world.run(seconds);
    let apart = world.state.body(body).frame(&world.model).inv_mul(&in_rapier(&part, start, half, seconds));
    (apart.translation.length(), scaled_axis(apart.rotation).length())
}

proptest! {
    #![proptest_config(cases(12))]

    #[test]
    fn a_thrown_box_flies_and_tumbles_as_in_rapier(part in part(), sides in vector(0.04)) {
        let start = Pose::from_parts(Vec3::Y * 10.0, rotation(part.turn));
        let (distance, angle) = difference(part, start, sides + 0.06, 1.0);
        prop_assert!(distance < 1e-3 && angle < 5e-3, "{distance} m, {angle} rad");
    }

    #[test]
    fn a_box_slides_or_spins_to_rest_as_in_rapier(mut part in part(), sides in vector(0.02), slides: bool) {
        part.friction = 0.2 + 0.3 * part.friction;
        // Rapier's friction does not quite oppose the slip, so it is no judge of both at once.
        let Spatial { angular, linear } = part.motion;
        part.motion = if slides { Spatial::linear(linear.with_y(0.0)) } else { Spatial::angular(Vec3::Y * angular.y) };
        let slide = part.motion.linear.length_squared() / (2.0 * 9.81 * part.friction);
        let start = Pose::from_parts(Vec3::Y * (0.03 + sides.y), rotation(Vec3::Y * part.turn.y));
        let (distance, angle) = difference(part, start, sides + Vec3::new(0.1, 0.03, 0.1), 0.8);
        // Rapier veers by a percent or two of the slide, where Coulomb's law goes straight.
        prop_assert!(distance < 2e-4 + 0.02 * slide && angle < 0.02, "{distance} m, {angle} rad");
    }
}
