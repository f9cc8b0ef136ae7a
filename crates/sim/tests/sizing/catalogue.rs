use std::sync::Arc;

use twinstep_sim::sizing::{Catalogue, SizingOptions, Verdict};

use crate::scenes::start;
use crate::{table, try_size, window};

fn load(bytes: &[u8]) -> Result<Catalogue, String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(file.path(), bytes).unwrap();
    Catalogue::load(file.path()).map(|(catalogue, _)| catalogue).map_err(|error| error.to_string())
}

/// The duty is 0.981 N·m at 100 rad/s. Gives the verdict, and each motor with its margin in thousandths.
fn ranking(bytes: &[u8]) -> (Verdict, Vec<(String, i64)>) {
    let options = SizingOptions { catalogue: Some(Arc::new(load(bytes).unwrap())), ..window("0.1s", "0.3s") };
    let report =
        try_size(start(&table("[0, 1, 0]", "speed: 1, motor: {radius: 10 mm}", "")), &options).unwrap();
    let motors = report.drives[0].catalogue.iter();
    (
        report.drives[0].verdict,
        motors
            .map(|motor| (motor.name.clone().unwrap(), (1000.0 * motor.margin.unwrap()).round() as i64))
            .collect(),
    )
}

const PLAIN: &str = "name,rated_torque,peak_torque,max_speed,inertia\nbig,2.5,7,3000 rpm,2e-4\nsmall,0.5,1.5,3000 rpm,1e-5\nright,1.25,4,3000 rpm,1e-4\n";

#[test]
fn the_smallest_motor_that_fits_comes_first_or_with_prices_the_cheapest() {
    let margins =
        [("right", 215), ("big", 608), ("small", -962)].map(|(name, margin)| (name.to_owned(), margin));
    assert_eq!(ranking(PLAIN.as_bytes()).1, margins);
    let priced = "name,rated torque,peak torque,max rpm,price\nright,1.25,4,3000,$300\nbig,2.5,7,3000,$250\n";
    assert_eq!(ranking(priced.as_bytes()).1[0].0, "big");
    assert_eq!(ranking(b"name,rated torque,peak torque,max rpm\nslow,2,4,900\n").0, Verdict::NoneFits);
}

#[test]
fn a_catalogue_reads_the_same_however_a_spreadsheet_saves_it() {
    let german = "\u{feff}sep=;\r\nServo motors 2027;;;;\r\n\r\nModel;Rated torque [N·m];Peak Torque (Nm);Max. speed (min⁻¹);Rotor inertia (×10⁻⁴ kg·m²);Note\r\n\
                  big;2,5;7;3.000;2;\"a; b\"\r\n;;;;;\r\nsmall;0,5;1,5;3.000;0,1;\r\nright;1,25;4;3.000;1;\r\nTotal;4,25;12,5;9.000;3,1;\r\n";
    let with_unit_row = "Part\tRatedTorque\tPeakTorque\tMaxSpeed\n\tNcm\tNcm\trpm\nbig\t250\t700\t3 000\nsmall\t50\t150\t3 000\nright\t125\t400\t3 000";
    let utf16: Vec<u8> =
        format!("\u{feff}{with_unit_row}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [german.as_bytes(), &utf16] {
        assert_eq!(ranking(bytes), ranking(PLAIN.as_bytes()));
    }
}

#[test]
fn a_figure_that_could_be_misread_is_refused_with_its_line() {
    let refusals = [
        (PLAIN.replace("3000 rpm", "3000"), "add `(rpm)`"),
        (PLAIN.replace("1.25", "1,25"), ":4:1"),
        (PLAIN.replace("peak_torque", "colour"), "no `peak torque` column"),
        (PLAIN.replace("0.5", "half"), "`half` is not a number"),
        ("name;rated torque;peak torque;max rpm\na;2;4;3.000".to_owned(), "may be 3 or 3000"),
    ];
    for (text, expected) in refusals {
        let message = load(text.as_bytes()).err().unwrap();
        assert!(message.contains(expected), "{message}");
    }
}
