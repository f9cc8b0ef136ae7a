use twinstep_sim::sweep::{Plan, Sweep, Table};

/// `level` is `rate` times the scans, of which there are ten. The program divides by `divisor`.
fn sweep(params: &[(&str, &str)], statistics: &[&str]) -> (Sweep, tempfile::TempDir) {
    let folder = tempfile::tempdir().unwrap();
    let scene = "params: {rate: 1, divisor: 1}
for: 100ms
tasks: [{name: Main, programs: [main.st]}]
inputs: [{at: 0, set: {rate: \"${rate}\", divisor: \"${divisor}\"}}]
tests: [{name: no spill, expect: [never: level > 25]}]";
    let program = "VAR_GLOBAL rate, level : LREAL; divisor, share : INT; END_VAR
        PROGRAM Main level := level + rate; share := 10 / divisor; END_PROGRAM";
    std::fs::write(folder.path().join("scene.yaml"), scene).unwrap();
    std::fs::write(folder.path().join("main.st"), program).unwrap();
    let params = params.iter().map(|(name, values)| (name.to_string(), values.to_string())).collect();
    let plan =
        Plan { params, statistics: statistics.iter().map(ToString::to_string).collect(), ..Plan::default() };
    (Sweep::new(&folder.path().join("scene.yaml"), plan).unwrap_or_else(|error| panic!("{error}")), folder)
}

fn table(sweep: &Sweep, runs: impl Iterator<Item = usize>) -> Table {
    let mut table = sweep.table();
    runs.for_each(|run| table.insert(sweep.run(run)).unwrap());
    table
}

#[test]
fn each_run_is_a_row_whatever_happens_in_it_and_the_program_compiles_once() {
    let (sweep, _folder) =
        sweep(&[("rate", "2..3"), ("divisor", "1,0,x")], &["level", "mean(level)", "first_true(share)"]);
    let table = table(&sweep, 0..sweep.runs());
    let results: Vec<_> = table.rows().map(|row| row.result()).collect();
    assert_eq!(results, ["pass", "fault", "invalid", "fail", "fault", "invalid"]);
    assert_eq!(table.rows().nth(3).unwrap().cells[..8], ["3", "fail", "3", "1", "fail", "30", "15", "0.01"]);
    assert_eq!(sweep.programs_compiled(), 1);
}

#[test]
fn random_draws_do_not_depend_on_the_order_of_the_runs() {
    let (sweep, _folder) = sweep(&[("rate", "uniform(2, 3)")], &[]);
    let forwards = table(&sweep, 0..sweep.runs());
    assert_eq!(forwards, table(&sweep, (0..sweep.runs()).rev()));
    for row in forwards.rows() {
        assert_eq!(row.result() == "fail", row.cells[2].parse::<f64>().unwrap() > 2.5);
    }
}

#[test]
fn text_stays_text_in_a_spreadsheet_and_comes_back_as_it_was() {
    let (sweep, _folder) = sweep(&[("rate", "=1+1,-2,@x")], &[]);
    let (table, mut csv) = (table(&sweep, 0..3), vec![]);
    table.write(&mut csv).unwrap();
    let text = String::from_utf8(csv).unwrap();
    assert!(text.contains(",'=1+1,") && text.contains(",-2,") && text.contains(",'@x,"), "{text}");
    assert_eq!(Table::read(text.as_bytes()).unwrap(), table);
    assert_eq!(Table::read(format!("\u{feff}{}", text.replace('\n', "\r\n")).as_bytes()).unwrap(), table);
    assert_eq!(Table::read(&text.as_bytes()[..text.len() - 3]).unwrap().missing().collect::<Vec<_>>(), [2]);
}

#[test]
fn rows_of_another_sweep_are_refused() {
    let ((first, _a), (second, _b)) = (sweep(&[("rate", "1,2")], &[]), sweep(&[("rate", "1,3")], &[]));
    assert!(table(&first, 0..1).insert(second.run(1)).unwrap_err().contains("another sweep"));
}
