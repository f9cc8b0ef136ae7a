use crate::Bench;

fn bench() -> Bench {
    let bench = Bench::new();
    let scene = "params: {height: 1}
physics: {floor: true, bodies: [{id: ball, radius: 0.1, pos: [0, \"${height}\", 0]}]}
for: 1s
tests: [{name: it lands, expect: [eventually: ball.y < 0.11]}]";
    bench.write("drop.yaml", scene);
    bench
}

#[test]
fn the_results_are_the_same_however_the_work_is_split() {
    let (bench, sweep) = (bench(), "sweep drop.yaml --param height=2..8:2 --stat min(ball.y)");
    // In a second a ball falls 4.9 m.
    assert!(
        bench
            .run(&format!("{sweep} --out whole.csv --out map.svg"))
            .out
            .starts_with("4 runs, 2 pass, 2 fail")
    );
    assert!(bench.read("map.svg").contains("2 fail"));
    assert_eq!(bench.run(&format!("{sweep} --jobs 1")).out, bench.read("whole.csv"));
    for shard in 1..=3 {
        bench.run(&format!("{sweep} --shard {shard}/3 --out {shard}.csv"));
    }
    assert!(bench.run("merge 3.csv 1.csv").err.contains("run 1 is in none of these files"));
    assert_eq!(bench.run("merge 3.csv 1.csv 2.csv").out, bench.read("whole.csv"));
}

#[test]
fn a_killed_sweep_resumes() {
    let (bench, sweep) = (bench(), "sweep drop.yaml --param height=uniform(1,9) --draws 400 --jobs 1");
    let mut child = bench.command(&format!("{sweep} --out results.csv")).spawn().unwrap();
    bench.wait_for_file(".partial", 400);
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(bench.run(&format!("{sweep} --out results.csv")).out.starts_with("Resuming after"));
    assert_eq!(bench.read("results.csv"), bench.run(sweep).out);
}

#[test]
fn shards_from_before_and_after_an_edit_to_a_swept_program_do_not_merge() {
    let (bench, sweep) = (Bench::new(), "sweep cell.yaml --param program=interlocked.st,timed.st");
    bench.run(&format!("{sweep} --shard 1/2 --out 1.csv"));
    bench.write("timed.st", &bench.read("timed.st").replace("700ms", "900ms"));
    bench.run(&format!("{sweep} --shard 2/2 --out 2.csv"));
    assert!(bench.run("merge 1.csv 2.csv").err.contains("another sweep"));
}
