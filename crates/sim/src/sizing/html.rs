//! The report as one page that opens offline. It holds no script.

use std::io;

use super::{DriveReport, SizingReport, Table, Verdict};

impl SizingReport {
    /// It has plots if [`super::SizingOptions::charts`] was set.
    pub fn html(&self, title: &str) -> io::Result<String> {
        let conclusions: String =
            self.drives.iter().map(|drive| format!("<li>{}</li>\n", conclusion(drive))).collect();
        let warnings: String = self
            .warnings
            .iter()
            .map(|text| format!("<p class=\"warning\">{}.</p>\n", escaped(text)))
            .collect();
        let drives = self.drives.iter().map(|drive| self.section(drive)).collect::<io::Result<String>>()?;
        let [first, last] = [self.drive_tables(), self.other_tables()]
            .map(|tables| tables.iter().map(table).collect::<String>());
        Ok(format!(
            "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
             <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
             <title>Drive sizing: {title}</title>\n<style>\n{style}</style>\n\
             <h1>Drive sizing: {title}</h1>\n<p class=\"scope\">{scope}</p>\n\
             <section>\n<ul>\n{conclusions}</ul>\n{warnings}{first}</section>\n{drives}<section>\n{last}</section>\n</html>\n",
            title = escaped(title),
            style = include_str!("report.css"),
            scope = self.scope(),
        ))
    }

    fn section(&self, drive: &DriveReport) -> io::Result<String> {
        let mut plots = String::new();
        if let Some(charts) = &drive.charts {
            let window = self.from..self.to;
            let duty = match drive.motor {
                Some(_) => {
                    "At the motor: <b class=\"duty\">every step</b> against <b class=\"peak\">peak</b>, \
                            and the RMS (dot) against <b class=\"rated\">rated</b>"
                }
                None => "At the joint: <b class=\"duty\">the duty</b>",
            };
            plots = format!(
                "<div class=\"plots\">\n<figure><figcaption>At the joint: <b class=\"duty\">every step</b> and \
                 <b class=\"rated\">the RMS</b></figcaption>\n{}{}</figure>\n\
                 <figure><figcaption>{duty}</figcaption>\n{}</figure>\n</div>\n",
                charts.effort_svg(drive, &window)?,
                charts.speed_svg(drive, &window)?,
                charts.duty_svg(drive)?
            );
        }
        let catalogue = drive.catalogue_table().as_ref().map(table).unwrap_or_default();
        Ok(format!("<section>\n<h2>{}</h2>\n{plots}{catalogue}</section>\n", conclusion(drive)))
    }
}

fn conclusion(drive: &DriveReport) -> String {
    let class = match drive.verdict {
        Verdict::Fits => "fits",
        Verdict::NoMotor => "unknown",
        _ => "fails",
    };
    format!("<span class=\"drive {class}\">{}</span> {}", escaped(&drive.id), escaped(&drive.conclusion()))
}

fn table(table: &Table) -> String {
    let headings: String = table.headings.iter().map(|heading| format!("<th>{heading}</th>")).collect();
    let row = |cells: &Vec<String>| {
        format!(
            "<tr>{}</tr>\n",
            cells.iter().map(|cell| format!("<td>{}</td>", escaped(cell))).collect::<String>()
        )
    };
    let rows: String = table.rows.iter().map(row).collect();
    format!("<table>\n<caption>{}</caption>\n<tr>{headings}</tr>\n{rows}</table>\n", escaped(&table.title))
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
