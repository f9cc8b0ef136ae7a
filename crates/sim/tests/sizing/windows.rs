use twinstep_sim::sizing::NoFigures;

use crate::scenes::{ByName, start};
use crate::{G, assert_near, size, table, try_size, window};

#[test]
fn a_peak_of_two_steps_between_any_samples_is_found() {
    let report = size(&table("[1, 0, 0]", "speed: {table: [[0.503, 0], [0.506, 0.03]]}", ""), "0s", "1s");
    assert_near(report.drives[0].peak, 10.0 * 10.0, 1e-6);
}

#[test]
fn the_corners_of_a_position_table_are_reported_and_left_out() {
    let scene = table("[0, 1, 0]", "position: {table: [[0.2, 0], [0.7005, 0.5]]}", "");
    let report = size(&scene, "0s", "1s");
    assert_eq!(report.jumps.iter().map(|jump| jump.time).collect::<Vec<_>>(), [0.2, 0.7]);
    assert_near(report.drives[0].peak, 10.0 * G, 1e-6);
    assert!(report.jumps[0].effort > 9000.0 && report.warnings[0].contains("`d` jumps at 0.2 s"));
    let mut run = start(&scene);
    ["d.peak", "d.rms"]
        .into_iter()
        .for_each(|signal| assert_near(run.until("1s").get(signal), 10.0 * G, 1e-6));
    // One step that is asked for by itself is shown, jump or not: m (g + Δv / h).
    assert_near(size(&scene, "0.201s", "0.201s").drives[0].peak, 10.0 * (G + 0.5 / 0.5005 / 1e-3), 1e-6);
    assert_eq!(size(&scene, "0.3s", "0.6s").jump_count, 0);
}

#[test]
fn only_whole_cycles_count_when_a_tag_marks_them() {
    // 100 N for the first quarter of each second; the tag rises at 1 s, 2 s and 3 s.
    let pulses: String = (1..=3).map(|t| format!("{{at: {t}s, set: {{push: 100, mark: true}}}}, {{at: {t}.25s, set: {{push: 0, mark: false}}}}, ")).collect();
    let scene = table("[1, 0, 0]", "effort: push", "").replace(", limits: [-9, 9]", "")
        + &format!("inputs: [{pulses}]\nlinks: [{{from: mark, to: lamp}}]");
    let cycles_until = |to| {
        let (run, mut options) = (start(&scene), window("0s", to));
        options.window.cycle = Some(("mark".into(), run.model().signal("mark").unwrap()));
        try_size(run, &options)
    };
    let report = cycles_until("3.3s").unwrap();
    assert_eq!((report.from, report.to, report.cycles), (1.0, 3.0, Some(2)));
    assert_near(report.drives[0].rms, 50.0, 1e-9);
    assert!(matches!(cycles_until("1.5s"), Err(NoFigures::EmptyWindow(_))));
}

#[test]
fn a_box_that_lands_is_called_a_blow() {
    let falling = "{id: box, half: [0.1, 0.1, 0.1], pos: [0, 0.3, 0], mass: 2}";
    let report = size(&table("[0, 1, 0]", "position: 0", falling), "0s", "1s");
    assert!(report.warnings.iter().any(|text| text.contains("is a blow")), "{:?}", report.warnings);
}
