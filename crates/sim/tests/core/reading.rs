//! Scenes as people write and save them.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use twinstep_sim::{Options, Simulation};

use crate::scenes::{ByName, load, load_with, start};

const CLEAN: &str = "params: {gain: 2}\nlinks:\n  - {from: a, to: b, gain: \"${gain}\"}\ninputs:\n  - at: 1ms\n    set: {a: 3}\n";

#[test]
fn a_bom_crlf_blank_lines_accents_and_letter_case_change_nothing() {
    let expected = start(CLEAN).until("5ms").hash();
    let saved = [
        format!("\u{feff}{CLEAN}"),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\n\n"),
        format!("# Förderband 90°\n---\n{}", CLEAN.trim_end()),
        CLEAN.replace("links", "Links").replace("from", "FROM").replace("{a: 3}", "{A: 3}"),
    ];
    for text in saved {
        assert_eq!(start(&text).until("5ms").hash(), expected, "{text}");
    }
}

#[test]
fn a_parameter_keeps_its_type_and_can_be_overridden() {
    let scene = "params: {pos: [1, 2, 3], mm: 5}\nphysics:\n  bodies:\n    - {id: ball, radius: \"${mm} mm\", pos: \"${pos}\"}";
    assert_eq!(start(scene).get("ball.z"), 3.0);
    let options = Options { params: vec![("pos".into(), "[0, 0, 25 cm]".into())], ..Options::default() };
    let model = load_with(&[("scene.yaml", scene)], &options).unwrap();
    assert_eq!(Simulation::new(model).unwrap().get("ball.z"), 0.25);
}

#[test]
fn anchors_and_merge_keys_repeat_an_entry() {
    let mut run = start(
        "links:\n  - &link {from: a, to: b, gain: 3}\n  - {<<: *link, to: c, offset: 1}\ninputs: [{at: 0, set: {a: 2}}]",
    );
    assert_eq!(run.until("1ms").get("c"), 7.0);
}

#[test]
fn words_that_old_yaml_took_for_booleans_stay_words() {
    assert_eq!(
        start("links: [{from: on, to: y}]\ninputs: [{at: 0, set: {on: 4}}]").until("1ms").get("y"),
        4.0
    );
}

#[test]
fn a_message_points_at_the_right_column_after_accents() {
    let message = load(&[("scene.yaml", "# é é é\nseed: 1\nfro: 2s")]).err().unwrap().to_string();
    assert!(message.contains("scene.yaml:3:1"), "{message}");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn a_damaged_scene_loads_or_is_refused_with_a_message(
        edits in prop::collection::vec((any::<prop::sample::Index>(), 0..4usize, "[-:,{}\\[\\]&*!|>'\"#$ \t\né0-9a-c.]{0,3}"), 1..4)
    ) {
        let folder = crate::two_pushers().with_file_name("");
        let read = |name: &str| std::fs::read_to_string(folder.join(name)).unwrap();
        let mut scene: Vec<char> = read("cell.yaml").chars().collect();
        for (at, removed, inserted) in edits {
            let at = at.index(scene.len() - removed);
            scene.splice(at..at + removed, inserted.chars());
        }
        let (scene, io, program) = (String::from_iter(scene), read("io.st"), read("interlocked.st"));
        if let Err(error) = load(&[("cell.yaml", &scene), ("io.st", &io), ("interlocked.st", &program)]) {
            prop_assert!(error.to_string().contains("error"));
        }
    }
}
