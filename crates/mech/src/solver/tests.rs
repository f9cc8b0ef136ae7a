use twinstep_base::Random;

use super::*;
use crate::algebra::Vec3;

/// Three bodies of unit mass and inertia, wedged between each other and walls by twice as many rows as they can obey.
fn wedged(random: &mut Random) -> Problem {
    let mut vector = || Vec3::from_array([(); 3].map(|()| 2.0 * random.uniform() - 1.0));
    let mut problem = Problem::default();
    problem.clear(3);
    let falling =
        [(); 3].map(|()| [vector(), vector()].map(|part| part.to_array()).concat().try_into().unwrap());
    for index in 0..12 {
        let (normal, [friction, gap, _]) = (vector().normalize(), vector().abs().to_array());
        let (first, second) = normal.any_orthonormal_pair();
        let start = problem.contact_terms.len();
        for (block, sign) in [(index % 3, 1.0), ((index + 1) % 3, -1.0)].into_iter().take(1 + index % 2) {
            let arm = vector();
            let row = |along: Vec3| [along, arm.cross(along)].map(|part| (part * sign).to_array()).concat();
            problem
                .contact_terms
                .push(Term { block, j: [normal, first, second].map(|it| row(it).try_into().unwrap()) });
        }
        let terms = &problem.contact_terms[start..];
        let response = |a: usize, b: usize| terms.iter().map(|term| dot(&term.j[a], &term.j[b])).sum::<f64>();
        let [closing, x, y] = speeds(terms, &falling);
        problem.contacts.push(Contact {
            terms: start..problem.contact_terms.len(),
            target: [-closing - 0.2 * gap, -x, -y],
            give: 1e-4,
            shear_give: 1e-4,
            friction: if index == 0 { 0.0 } else { friction },
            impulse: [0.0; 3],
            normal: response(0, 0),
            cross: [response(0, 1), response(0, 2)],
            tangent: [response(1, 1) + 1e-4, response(1, 2), response(2, 2) + 1e-4],
        });
    }
    problem.row_terms.push(Term { block: 0, j: [[1.0, 0.0, 0.0, 0.0, 0.0, 0.0]] });
    problem.rows.push(Row {
        terms: 0..1,
        target: 1.0,
        give: 0.0,
        low: -3.0,
        high: 3.0,
        impulse: 0.0,
        response: 1.0,
    });
    problem
}

#[test]
fn wedged_bodies_with_friction_come_to_obey_coulombs_law() {
    let (mut random, mut solver) = (Random::new(1, "wedged"), Solver::default());
    for case in 0..500 {
        let mut problem = wedged(&mut random);
        // No rounds of `coupled`, so that all falls to `interior`.
        let outcome = solver.solve_hard(&mut problem, Goal { aim: 1e-6, tolerance: 1e-6, rounds: 0 }, 0);
        assert_eq!(outcome, Outcome::Newton, "case {case}");
        problem.apply_impulses();
        for Contact { terms, target, give, friction, impulse, .. } in &problem.contacts {
            let speed = speeds(&problem.contact_terms[terms.clone()], &problem.w);
            let [opening, x, y] = std::array::from_fn(|k| speed[k] + give * impulse[k] - target[k]);
            let (slip, grip) = (Vec3::new(x, y, 0.0), Vec3::new(impulse[1], impulse[2], 0.0));
            assert!(opening.min(impulse[0]).abs() < 1e-5, "case {case}: it pulls, or pushes across a gap");
            // Friction is within its cone, and does all the work against the slip that the cone allows.
            let most = friction * impulse[0];
            assert!((grip - (grip - slip).clamp_length_max(most)).length() < 1e-4, "case {case}");
        }
        let (drive, short) = (problem.rows[0].impulse, 1.0 - problem.w[0][0]);
        assert!((drive - (drive + short).clamp(-3.0, 3.0)).abs() < 1e-5, "case {case}");
    }
}
