use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use twinstep_transport::Scratch;

use crate::line::{Line, STEP, block, straight};

/// Three belts in line and one from the side, with parts of these sizes in these lanes.
fn loaded(parts: &[(f64, f64, f64)]) -> Line {
    let main = [0.0, 3.5, 5.0, 9.0];
    let mut belts: Vec<_> = main.windows(2).map(|ends| straight([ends[0], 0.0], [ends[1], 0.0])).collect();
    belts.push(straight([4.5, -4.0], [4.5, -0.3]));
    let mut line = Line::new(&belts, 0.5, vec![]);
    for (place, &(length, width, lane)) in (0..).zip(parts) {
        let along = 0.2 + 0.35 * f64::from(place / 2);
        line.add_block(match place % 2 {
            0 => block([along, 0.05, lane], [length, 0.05, width]),
            _ => block([4.5 + lane, 0.05, along - 4.0], [width, 0.05, length]),
        });
    }
    line
}

fn parts() -> impl Strategy<Value = Vec<(f64, f64, f64)>> {
    prop::collection::vec((0.03..0.15, 0.03..0.12, -0.15..0.15), 1..16)
}

/// A belt, its new speed, and the steps until the next change.
fn changes() -> impl Strategy<Value = Vec<(usize, f64, u32)>> {
    prop::collection::vec((0..4usize, prop_oneof![Just(0.0), 0.05..2.0], 1..200u32), 0..12)
}

proptest! {
    #![proptest_config(Config { cases: 150, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn parts_never_overlap_and_all_reach_the_end(parts in parts(), changes in changes()) {
        let mut line = loaded(&parts);
        for (belt, speed, steps) in changes {
            line.set_speed(belt, speed);
            prop_assert!(line.run_watched(f64::from(steps) * STEP) < 1e-5);
        }
        (0..4).for_each(|belt| line.set_speed(belt, 1.5));
        prop_assert!(line.run_watched(15.0) < 1e-5);
        prop_assert!((0..line.count).all(|id| line.at(id).x > 9.0 - 0.3 * parts.len() as f64));
    }

    #[test]
    fn a_restored_line_goes_on_with_the_same_bits(parts in parts(), steps in 1..900u32) {
        let (mut line, mut copy) = (loaded(&parts), loaded(&parts));
        line.run(f64::from(steps) * STEP);
        copy.state = postcard::from_bytes(&postcard::to_allocvec(&line.state).unwrap()).unwrap();
        copy.scratch = Scratch::default();
        line.run(5.0);
        copy.run(5.0);
        prop_assert_eq!(postcard::to_allocvec(&line.state), postcard::to_allocvec(&copy.state));
    }
}
