use crate::Bench;

#[test]
fn every_example_passes_its_tests() {
    let examples = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples");
    let output = Bench::new().command("test").arg(examples).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&[output.stdout, output.stderr].concat()));
}

#[test]
fn the_bug_fails_a_test_on_the_same_tick_every_time() {
    let bench = Bench::new();
    let verdict = || {
        let ran = bench.run("test cell.yaml --filter never --param program=timed.st --junit out/report.xml");
        assert_eq!(ran.status, 1);
        ran.out.lines().find(|line| line.contains("`crash` should never be true")).unwrap().to_owned()
    };
    assert_eq!(verdict(), verdict());
    let report = bench.read("out/report.xml");
    assert!(
        report.contains("tests=\"1\"")
            && report.contains("failures=\"1\"")
            && report.contains("crash = TRUE (FALSE at"),
        "{report}"
    );
}

#[test]
fn a_folder_is_searched_and_a_broken_scene_in_it_stops_everything() {
    let bench = Bench::new();
    bench.write("compose.yml", "services: {}");
    assert!(bench.run("test .").out.ends_with("3 passed, 0 failed\n"));
    for broken in ["tests: [{name: a", "test: []"] {
        bench.write("other.yaml", broken);
        let ran = bench.run("test .");
        assert!(ran.status == 2 && ran.out.is_empty() && ran.err.contains("other.yaml"), "{}", ran.err);
    }
}

#[test]
fn no_tests_is_not_a_pass() {
    assert_eq!(Bench::new().run("test io.st").status, 2);
}

#[test]
fn coverage_counts_each_line_and_branch_over_all_tests() {
    let bench = Bench::new();
    bench.write(
        "count.st",
        "PROGRAM P VAR n, m : INT; END_VAR\nn := n + 1;\nIF n > 100 THEN\n    m := 1;\nEND_IF;\nEND_PROGRAM",
    );
    let tests =
        "[{name: a, for: 30ms, expect: [never: P.m = 1]}, {name: b, for: 40ms, expect: [never: P.m = 1]}]";
    bench.write("count.yaml", &format!("tasks: [{{name: Main, programs: [count.st]}}]\ntests: {tests}"));
    let ran = bench.run("test count.yaml --lcov lcov.info");
    assert!(ran.out.contains("2/3  66%") && ran.out.contains("1/2  50%  3, 4"), "{}", ran.out);
    let expected = "TN:\nSF:count.st\nBRDA:3,1,0,0\nBRDA:3,1,1,7\nBRF:2\nBRH:1\nDA:2,7\nDA:3,7\nDA:4,0\nLF:3\nLH:2\nend_of_record\n";
    assert_eq!(bench.read("lcov.info"), expected);
}
