use super::*;

/// Linear, and angular about the origin.
fn momentum(world: &World) -> Spatial {
    world.state.bodies().fold(Spatial::ZERO, |sum, (_, body)| {
        sum + Spatial::force_at(body.motion.linear * body.mass, body.pose.translation)
            + Spatial::angular(body.angular_momentum())
    })
}

/// By Parry's own query, of bodies of one piece each.
fn deepest_overlap(world: &World) -> f64 {
    let pieces: Vec<_> =
        world.state.bodies().map(|(_, body)| (body, &world.model.form(body.form).pieces[0])).collect();
    let depth = |(a, first): (&Body, &Piece), (b, second): (&Body, &Piece)| {
        let (pose_a, pose_b) = (a.pose * first.pose, b.pose * second.pose);
        let contact =
            first.as_parry(|a| second.as_parry(|b| parry::query::contact(&pose_a, a, &pose_b, b, 0.0)));
        // Parry can be wrong about shapes that just touch, so no direction may show a smaller depth.
        let reach = |piece: &Piece, pose: &Pose, along: Vec3| {
            (pose * piece.convex.support(pose.inverse_transform_vector(along))).dot(along) + piece.border
        };
        contact.unwrap().filter(|contact| contact.dist < 0.0).map_or(0.0, |contact| {
            let across = |along: Vec3| reach(first, &pose_a, along) + reach(second, &pose_b, -along);
            let walls = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
            walls.chain([contact.normal1]).map(across).fold(-contact.dist, f64::min)
        })
    };
    let pairs =
        pieces.iter().enumerate().flat_map(|(index, &a)| pieces[index + 1..].iter().map(move |&b| (a, b)));
    pairs.filter(|(a, b)| a.0.is_dynamic() || b.0.is_dynamic()).map(|(a, b)| depth(a, b)).fold(0.0, f64::max)
}

fn joint_kind() -> impl Strategy<Value = JointKind> {
    (0..6, vector(1.0), any::<[bool; 3]>()).prop_map(|(kind, axis, turns)| match (kind, axis.normalize()) {
        (0 | 1, axis) => JointKind::Hinge { axis },
        (2, _) => JointKind::Ball,
        (3, _) => JointKind::Fixed,
        (4, axis) => JointKind::Slider { axis },
        _ => JointKind::Custom { slides: [turns[0], false, false], turns },
    })
}

proptest! {
    #![proptest_config(cases(24))]

    #[test]
    fn parts_that_crash_in_space_keep_their_momentum_and_gain_no_energy(parts in prop::collection::vec(part(), 8)) {
        let mut builder = Builder { gravity: Vec3::ZERO, ..Builder::new(Settings::with_step(0.01)) };
        for (index, mut part) in parts.into_iter().enumerate() {
            let at = place(index) - Vec3::Y * 0.4;
            part.motion.linear = 0.3 * part.motion.linear - 6.0 * at;
            part.add_to(&mut builder, at);
        }
        let mut world = World::new(builder);
        let (before, energy) = (momentum(&world), world.energy());
        world.run(0.5);
        let change = momentum(&world) - before;
        prop_assert!(world.energy() < 0.95 * energy, "{} of {energy}", world.energy());
        prop_assert!(change.linear.length() < 1e-3 && change.angular.length() < 0.01, "{change:?}");
    }

    #[test]
    fn parts_dropped_in_a_pit_gain_no_energy_and_do_not_sink_into_each_other(parts in prop::collection::vec(part(), 1..9)) {
        let mut world = World::new(pit(&parts, 0.01));
        let start = world.energy();
        for _ in 0..20 {
            world.run(0.1);
            prop_assert!(world.energy() <= start * (1.0 + 1e-6), "{} of {start}", world.energy());
            prop_assert!(deepest_overlap(&world) < 5e-4, "{}", deepest_overlap(&world));
        }
        let counts = world.state.counts;
        // None of that lasts. Each of two parts may ride over a thousandth of its size.
        let lasting = (0..4).map(|_| { world.run(0.02); deepest_overlap(&world) }).fold(f64::INFINITY, f64::min);
        prop_assert!(lasting < 2e-4, "{lasting}");
        prop_assert!(counts.unconverged == 0, "{counts:?}");
    }

    #[test]
    fn a_linkage_adrift_keeps_its_momentum_and_its_energy(links in prop::collection::vec((part(), joint_kind(), 0..9usize), 2..6)) {
        let mut builder = Builder { gravity: Vec3::ZERO, ..Builder::new(Settings::with_step(0.01)) };
        for (index, (part, kind, parent)) in links.iter().enumerate() {
            let body = part.add_to(&mut builder, place(index));
            builder.forms[index].colliders.clear();
            if index > 0 {
                let anchor = 0.5 * (place(index) + place(parent % index));
                builder.add_joint(JointDef::new(*kind, body, Some(BodyId((parent % index) as u32)), anchor));
            }
        }
        let mut world = World::new(builder);
        // The motions given at the start need not be ones that the joints allow.
        world.run(0.01);
        let (before, energy) = (momentum(&world), world.energy());
        world.run(2.0);
        let (change, mass) = (momentum(&world) - before, links.iter().map(|link| link.0.mass).sum::<f64>());
        prop_assert!((world.energy() / energy - 1.0).abs() < 0.01, "{} of {energy}", world.energy());
        prop_assert!(change.linear.length() < 0.01 * (2.0 * mass * energy).sqrt(), "{change:?}");
    }
}

proptest! {
    #![proptest_config(cases(4))]

    #[test]
    fn a_heap_gains_no_energy_and_its_parts_stay_apart(parts in prop::collection::vec(part(), 40)) {
        let mut world = World::new(pit(&parts, 0.01));
        let start = world.energy();
        world.run(3.0);
        prop_assert!(world.energy() < 0.3 * start, "{} of {start}", world.energy());
        prop_assert!(deepest_overlap(&world) < 2e-3, "{}", deepest_overlap(&world));
    }

    #[test]
    fn a_strong_paddle_stalls_or_clears_its_way_but_sinks_into_no_part(parts in prop::collection::vec(part(), 40)) {
        let mut builder = pit(&parts, 0.01);
        let (blade, at) = (Collider::new(Shape::Box { half: Vec3::new(0.3, 0.04, 0.02) }), Vec3::Y * 0.045);
        let paddle = builder.add_body(FormDef::new(BodyKind::Dynamic, blade, 5.0), Pose::from_translation(at), Spatial::ZERO);
        let hinge = builder.add_joint(JointDef::new(JointKind::Hinge { axis: Vec3::Y }, paddle, None, at));
        let mut world = World::new(builder);
        world.run(1.2);
        // 17 kN at its tip, against parts of a few kilograms.
        world.state.set_drive(&world.model, hinge, Drive { target: Target::Speed(Path::constant(2.0)), max_effort: Some(5e3) });
        for _ in 0..20 {
            world.run(0.05);
            prop_assert!(deepest_overlap(&world) < 6e-3, "{}", deepest_overlap(&world));
        }
        prop_assert_eq!(world.state.counts.unconverged, 0);
    }
}

#[test]
fn a_tonne_on_a_heap_of_light_parts_presses_none_into_another() {
    let mut builder = pit(&[], 0.01);
    let mut add = |half: Vec3, mass: f64, at: Vec3, turn: Vec3| {
        let form = FormDef::new(BodyKind::Dynamic, Collider::new(Shape::Box { half }), mass);
        builder.add_body(form, Pose::from_parts(at, rotation(turn)), Spatial::ZERO)
    };
    for index in 0..245 {
        let cell = Vec3::from_array([index % 7 - 3, index / 49 + 1, index / 7 % 7 - 3].map(f64::from));
        add(Vec3::new(0.04, 0.02, 0.03), 0.1, cell * 0.11, Vec3::new(index.into(), 1.0, 2.0));
    }
    let lid = add(Vec3::new(0.38, 0.05, 0.38), 1000.0, Vec3::Y * 0.7, Vec3::ZERO);
    let mut world = World::new(builder);
    world.run(1.2);
    assert!(deepest_overlap(&world) < 4e-3, "{}", deepest_overlap(&world));
    // The parts fill at least their own volume of the pit.
    assert!(world.state.body(lid).pose.translation.y - 0.05 > 245.0 * 0.08 * 0.04 * 0.06 / 0.64);
}
