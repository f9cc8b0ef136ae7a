use crate::line::{Line, straight};

/// The order in which the parts stand on the main belt, from its end.
fn order(line: &Line) -> Vec<u32> {
    let mut ids: Vec<u32> = (0..line.count).collect();
    ids.sort_by(|&a, &b| line.at(b).x.total_cmp(&line.at(a).x));
    ids
}

#[test]
fn a_part_turns_a_square_corner_on_the_centre_lines() {
    for feeder_end in [-0.3, 0.0] {
        let mut line = Line::new(
            &[straight([0.0, -2.0], [0.0, feeder_end]), straight([-0.3, 0.0], [4.0, 0.0])],
            1.0,
            vec![],
        );
        let id = line.add([0.0, -1.5]);
        line.run(3.5);
        line.assert_at(id, [2.0, 0.0], 0.011);
    }
}

#[test]
fn two_full_belts_take_turns_at_a_side_merge() {
    for seam in [2.0, 3.8, 4.0, 4.2] {
        let main = [straight([0.0, 0.0], [seam, 0.0]), straight([seam, 0.0], [12.0, 0.0])];
        let mut line = Line::new(&[main[0], main[1], straight([4.0, -4.0], [4.0, -0.3])], 0.5, vec![]);
        (0..8).for_each(|place| _ = line.add([3.5 - 0.2 * f64::from(place), 0.0]));
        (0..8).for_each(|place| _ = line.add([4.0, -0.5 - 0.2 * f64::from(place)]));
        assert!(line.run_watched(45.0) < 1e-6);
        let order = order(&line);
        (0..)
            .zip(&order)
            .for_each(|(place, &id)| line.assert_at(id, [11.9 - 0.2 * f64::from(place), 0.0], 1e-6));
        let from_side = order[..8].iter().filter(|&&id| id >= 8).count();
        assert!((3..=5).contains(&from_side), "{order:?}");
    }
}

#[test]
fn two_belts_that_join_in_a_y_lose_no_part_and_never_jam() {
    for spread in [0.8, 1.5, 4.0] {
        let feeders = [-spread, spread].map(|z| straight([-4.0, z], [0.0, 0.0]));
        let mut line = Line::new(&[feeders[0], feeders[1], straight([0.0, 0.0], [6.0, 0.0])], 0.5, vec![]);
        for share in [0.6, 0.7, 0.8, 0.9] {
            line.add([-4.0 * share, -spread * share]);
            line.add([-4.0 * share, spread * share]);
        }
        assert!(line.run_watched(60.0) < 0.01);
        assert!((0..8).all(|id| line.at(id).x > 3.5 && line.at(id).z.abs() < 0.01));
        assert!(order(&line).chunks(2).all(|pair| pair[0] / 2 == pair[1] / 2), "{:?}", order(&line));
    }
}
