use crate::bench::{Bench, near};

#[test]
fn parameters_reach_nested_subcircuits_in_any_order() {
    let bench = Bench::new(
        "V1 in 0 {supply} | X1 in out half k=3 | .param supply='2*six' six = (1 + 2) * 2 | .func twice(x) {2*x} \
         | .subckt half a b params: k=1 | .param low={twice(500)} | X2 a b leg r={k*low} | R1 b 0 {low} | .ends \
         | .subckt leg p q r=1 | R1 p mid {r/2} | R2 mid q {r/2} | .ends leg",
    );
    near(bench.v("out"), 3.0, 1e-9);
    near(bench.v("x1.x2.mid"), 7.5, 1e-9);
    near(bench.i("X1.X2.R1"), 3e-3, 1e-12);
}

#[test]
fn operators_bind_as_in_arithmetic() {
    let cases = [
        ("-2**2", -4.0),
        ("2+3*4-6/2", 11.0),
        ("1<2 && 3>=4 ? 5 : 6", 6.0),
        ("max(1k, 2e2)/-4", -250.0),
        ("2^-1", 0.5),
    ];
    for (formula, value) in cases {
        near(Bench::new(&format!("V1 a 0 {{{formula}}}")).v("a"), value, 1e-12);
    }
}

#[test]
fn case_comments_continuations_and_line_ends_change_nothing() {
    let text = "title\r\n\r\n v1 IN gnd dc 6V ; supply\r\nr1\tin OUT\r\n* between\r\n+ 2K $ top\r\nR2\u{a0}out 0 1kOhm\r\n.END\r\nnot read";
    near(Bench::load(&[("a.cir", text)]).unwrap().started().v("out"), 2.0, 1e-9);
}

#[test]
fn a_kicad_export_runs() {
    let text = ".title KiCad schematic\n.include \"parts lib.lib\"\n.model __D1 D is=1e-14\n.save all\n.probe alli\n.tran 10u 1m\n\
        V1 /in GND DC 0 PULSE( 0 5 0 1n 1n 1 2 ) AC 1\nR1 /in Net-_U1-A_ 1k\nXU1 Net-_U1-A_ Net-(R2-Pad1) BUF\n\
        R2 Net-(R2-Pad1) +3V3 4k7\nV2 +3V3 GND DC 3.3\n.control\nshell anything\n.endc\n.end\n";
    let library = ".subckt BUF a y\nE1 y 0 a 0 1\n.ends\n.model unused NJF(BETA=1m)\n";
    let mut bench = Bench::load(&[("a.cir", text), ("parts lib.lib", library)]).unwrap().started();
    near(bench.at(1e-4).i("R2"), 1.7 / 4700.0, 1e-9);
    assert!(bench.warnings.contains("`.control` block is not executed"));
}

#[test]
fn an_ltspice_export_runs() {
    let text = "* C:\\work\\Draft1.asc\nV1 N001 0 SINE(10 0 1K) Rser=1\nL1 N001 N002 10\u{fffd} Rser=2\nR1 N002 0 7 tol=1 pwr=0.1\n\
        C1 N002 0 4.7µ V=16 Irms=0 Rser=0.01 Lser=0 mfg=\"Some Maker\"\nD1 0 N002 D\n.model D D\n\
        .lib C:\\Users\\me\\LTspice\\lib\\cmp\\standard.dio\n.tran 5m\n.backanno\n.end\n";
    near(Bench::load(&[("a.net", text)]).unwrap().started().at(5e-3).v("n002"), 7.0, 1e-6);
}

#[test]
fn a_library_gives_only_the_section_that_is_asked_for() {
    let library = ".lib slow\n.param r=1\n.endl\n.lib fast\n.param r=2\n.lib 'corners.lib' shared\n.endl\n.lib shared\nI1 0 a 1\n.endl\n";
    let files = [("a.cir", "title\n.lib corners.lib FAST\nR1 a 0 {r}\n"), ("corners.lib", library)];
    near(Bench::load(&files).unwrap().started().v("a"), 2.0, 1e-9);
}

#[test]
fn what_has_no_effect_is_named() {
    let warnings = Bench::new(
        "V1 a 0 1 | D1 0 a D | .model D D(KF=1e-16 mfg=OnSemi) | .ac dec 10 1 1k | .options method=gear",
    )
    .warnings;
    assert!(["`KF`", "`mfg`", "`.ac`", "`method`"].iter().all(|name| warnings.contains(name)), "{warnings}");
    let untitled = Bench::load(&[("a.cir", "V1 a 0 5\nR1 a 0 1k\n")]).unwrap();
    assert!(untitled.warnings.contains("is its title"));
}
